package builtin

import "github.com/kubetrue/kubetrue/internal/stored"

// defaultText is what the server fills into a field of a Go type.
func defaultText(typeName, field string) string { return stored.Constant(typeName, field).Str() }

func defaultNumber(typeName, field string) int64 {
	value, _ := stored.Constant(typeName, field).Int() // the cases of each rule show a wrong name
	return value
}
