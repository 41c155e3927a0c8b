package schema

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ParseQuantity is resource.ParseQuantity, but refuses what would take it too long, such as 1e-999999999.
func ParseQuantity(text string) (resource.Quantity, bool) {
	_, exponent, _ := strings.Cut(strings.ReplaceAll(text, "E", "e"), "e")
	if len(text) > 1000 || len(strings.TrimLeft(exponent, "+-0")) > 4 {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount, err == nil
}
