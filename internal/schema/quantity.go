package schema

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ParseQuantity is resource.ParseQuantity, but refuses what would take it too long, such as 1e-999999999.
func ParseQuantity(text string) (resource.Quantity, bool) {
	if IsSlowQuantity(text) {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount, err == nil
}

// IsSlowQuantity is true of one with very many digits, or with a long exponent.
func IsSlowQuantity(text string) bool {
	_, exponent, _ := strings.Cut(strings.ReplaceAll(text, "E", "e"), "e")
	exponent = strings.TrimLeft(exponent, "+-0")
	return len(text) > 1000 || len(exponent) > 4 && strings.Trim(exponent, "0123456789") == ""
}
