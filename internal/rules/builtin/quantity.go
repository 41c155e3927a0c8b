package builtin

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (f field) quantity() (q resource.Quantity, ok bool) {
	n := f.value()
	text := strings.TrimSpace(n.Str())
	if n.IsNumber() || n.Type() == syntax.Null {
		json, _ := n.AppendJSON(nil)
		text = strings.Replace(string(json), "null", "0", 1)
	}
	return schema.ParseQuantity(text)
}

func (f field) notNegativeQuantity() field {
	if strings.HasPrefix(f.text(), "-") {
		q, _ := f.quantity()
		f.invalidIf(q.Sign() < 0, "must not be negative")
	}
	return f
}

func (f field) positiveQuantity() field {
	q, isQuantity := f.quantity()
	return f.invalidIf(isQuantity && q.Sign() <= 0, "must be above zero")
}

// notAbove reports a quantity that is larger than another.
func (f field) notAbove(other field, what string) {
	if !f.isSet() || !other.isSet() || f.text() == other.text() {
		return
	}
	low, lowOK := f.quantity()
	high, highOK := other.quantity()
	if !lowOK || !highOK || low.Cmp(high) <= 0 {
		return
	}
	// The server rounds both up to thousandths first.
	low.RoundUp(resource.Milli)
	high.RoundUp(resource.Milli)
	if low.Cmp(high) > 0 {
		f.fail(conflict, "is above "+what+" "+rule.Show(other.node))
	}
}
