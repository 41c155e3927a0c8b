// Package helmflag has the arguments of Helm's command that steer a chart.
package helmflag

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
)

// Flag is one that sets values. Helm takes them in this order, wherever they stand.
type Flag uint8

// The flags.
const (
	SetJSON Flag = iota
	Set
	SetString
)

func (f Flag) String() string {
	return [...]string{SetJSON: "--set-json", Set: "--set", SetString: "--set-string"}[f]
}

// Assignment is such a flag with its argument.
type Assignment struct {
	Flag Flag
	Text string
}

// Sort puts some assignments into the order in which Helm takes them.
func Sort(assignments []Assignment) {
	slices.SortStableFunc(assignments, func(a, b Assignment) int { return cmp.Compare(a.Flag, b.Flag) })
}

// Into changes some values as Helm's MergeValues does. Its error may quote the text.
func (a Assignment) Into(values map[string]any) error {
	switch {
	case a.Flag == Set:
		return strvals.ParseInto(a.Text, values)
	case a.Flag == SetString:
		return strvals.ParseIntoString(a.Text, values)
	case !strings.HasPrefix(strings.TrimSpace(a.Text), "{"):
		return strvals.ParseJSON(a.Text, values)
	}
	var whole map[string]any
	err := json.Unmarshal([]byte(a.Text), &whole)
	maps.Copy(values, loader.MergeMaps(values, whole))
	return err
}

// JSON gives the values of an assignment that Helm has taken.
func (a Assignment) JSON() string {
	values := map[string]any{}
	_ = a.Into(values)
	text, _ := json.Marshal(values) // it is all plain data
	return string(text)
}

// Check says what is wrong with an assignment, without its value.
func (a Assignment) Check() error {
	if a.Into(map[string]any{}) == nil {
		return nil
	}
	if a.Flag == SetJSON {
		return fmt.Errorf(`%s takes such as a.b={"c":[1]}`, a.Flag)
	}
	return fmt.Errorf("%s takes such as name=value or a.b=1,c[0]=2", a.Flag)
}

// Variant is the arguments that are added to those of a target, to reach other branches of its chart.
type Variant struct {
	Set       []Assignment
	APIs      []string
	IsUpgrade bool
}

// Arguments gives it as for `helm template`.
func (v Variant) Arguments() (arguments []string) {
	for _, a := range v.Set {
		arguments = append(arguments, a.Flag.String(), a.Text)
	}
	for _, api := range v.APIs {
		arguments = append(arguments, "--api-versions", api)
	}
	if v.IsUpgrade {
		arguments = append(arguments, "--is-upgrade")
	}
	return arguments
}
