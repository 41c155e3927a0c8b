package decode

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// measure is what a quantity counts.
type measure uint8

const (
	unknownMeasure measure = iota
	bytesOf
	cores
	// pieces are such as Pods in a quota, or GPUs.
	pieces
)

func measureOf(n *syntax.Node) measure {
	name := resourceOf(n)
	isExtended := strings.Contains(name, "/")
	switch {
	case n.Parent.Name() == "maxLimitRequestRatio":
		return unknownMeasure
	case strings.HasSuffix(name, "storage"), name == "sizeLimit", strings.Contains(name, "hugepages-"):
		return bytesOf
	case strings.HasSuffix(name, "memory") && !isExtended:
		return bytesOf
	case name == "cpu", strings.HasSuffix(name, ".cpu"):
		return cores
	case name == "pods", strings.HasSuffix(name, "/gpu"), strings.HasPrefix(name, "count/"):
		return pieces
	}
	return unknownMeasure
}

// resourceOf is the quantity's key, unless a field nearby names the resource.
func resourceOf(n *syntax.Node) string {
	switch {
	case n.Name() == "divisor":
		return n.Parent.Get("resource").Str()
	case n.Parent.Name() == "target":
		return n.Parent.Parent.Get("name").Str()
	}
	return n.Name()
}

// isByteUnit leaves out k, since the server itself writes a quota of 1000 cores as 1k.
func isByteUnit(unit string) bool {
	return strings.HasSuffix(unit, "i") || len(unit) == 1 && strings.Contains("MGTPE", unit)
}

// coreUnit guesses what a unit for bytes stands for in an amount of CPU.
func coreUnit(unit string) string {
	if unit[0] == 'M' {
		return "m"
	}
	return ""
}

// meantUnit repairs a unit, or gives it back as it is. It is certain only of one that suits what is measured.
func meantUnit(written string, of measure) (unit string, certain bool) {
	unit, certain = respelled(written)
	switch {
	case of == cores && isByteUnit(unit):
		return coreUnit(unit), false
	case of == pieces && isByteUnit(unit):
		return unit, false
	case of == bytesOf && unit == "m":
		return "Mi", false
	case of == unknownMeasure && written == "mi":
		return unit, false // it may be short for "milli"
	}
	// Digits after a space are a second number, or the rest of the first.
	continuesNumber := strings.IndexAny(unit, "0123456789.") == 0
	return unit, certain && !continuesNumber
}

func respelled(unit string) (meant string, certain bool) {
	prefix := strings.TrimSuffix(strings.ToUpper(unit), "B")
	letter, binary := strings.CutSuffix(prefix, "I")
	isPrefix := len(letter) == 1 && strings.Contains("KMGTPE", letter)
	switch {
	case isQuantity("1" + unit):
		return unit, true
	case prefix == "":
		return "", false
	case !isPrefix:
		return unit, true
	case binary:
		return letter + "i", true
	}
	return strings.Replace(letter, "K", "k", 1), false
}
