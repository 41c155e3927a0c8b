package render

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// Remark is a fault that only the sources show.
type Remark struct {
	Rule     *rule.Rule
	Severity rule.Severity
	// Message may quote the text at its places. IsHarmless is set where it quotes no value at all.
	Message    string
	IsHarmless bool
	// Gist, if set, is shown in the place of a message that may not be.
	Gist string
	// Kind and Name are those of the object that suffers, if there is one, and Path is within it or within the values.
	Kind, Name, Path string
	// Lacks names what is missing at the place, if that is the fault.
	Lacks string
	Origin
	// IsCause is set where the faults of the output at its place follow from it. It then stands for them, as grave as they are.
	IsCause bool
	// Unanimous is set where it holds only if every target that reads the file has it.
	Unanimous bool
	// IsRefutable is set where it does not hold if any target Refutes it. One that does so is no fault.
	IsRefutable, Refutes bool
}

// Duplicates warns of each key below a value that replaces another, for the tools that let the last one win.
func (v Value) Duplicates(r *rule.Rule) (remarks []Remark) {
	for _, o := range v.Doc.Overrides {
		isBelow := o.Winner.Start >= v.Start && o.Winner.End <= v.End
		if o.Loser.IsMerged() || o.Winner.IsMerged() || !isBelow {
			continue
		}
		remarks = append(remarks, Remark{
			Rule: r, Severity: rule.Warning, Path: v.Doc.Path(v.Doc.Root, o.Winner),
			Message: "the key " + rule.Show(o.Winner.Key) + " replaces the same key before it",
			Origin: Origin{
				At:      v.Doc.Value(o.Winner.Key).Spot(),
				Related: []Related{{Spot: v.Doc.Value(o.Loser.Key).Spot(), Message: "the entry that is lost"}},
			},
		})
	}
	return remarks
}

// Remarks gathers those of one output.
type Remarks []Remark

// Warn adds one. The result is valid until the next.
func (all *Remarks) Warn(r *rule.Rule, at Spot, format string, args ...any) *Remark {
	*all = append(*all, Remark{Rule: r, Severity: rule.Warning, Message: fmt.Sprintf(format, args...), Origin: Origin{At: at}})
	return &(*all)[len(*all)-1]
}
