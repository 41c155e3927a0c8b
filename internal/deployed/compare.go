package deployed

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// expectation is what a set of edits may change in the outputs.
type expectation struct {
	// made has the repair of each problem whose edits are all in the set.
	made map[*problem]*render.Repair
	// respeller takes a value's new spelling back to its old one. It may be nil.
	respeller *strings.Replacer
	// steering has the objects, such as a HelmRelease, whose change is judged by the output that they lead to.
	steering map[render.Ref]bool
	edits    []render.Edit
	// spreading has the fields that may change in the objects which no repair is meant for.
	spreading []string
}

func newExpectation(edits []render.Edit, readers []*review) expectation {
	inSet := map[render.Edit]bool{}
	for _, e := range edits {
		inSet[e] = true
	}
	isMade := func(repair render.Repair) bool {
		return len(repair.Edits) > 0 && !slices.ContainsFunc(repair.Edits, func(e render.Edit) bool { return !inSet[e] })
	}
	x := expectation{made: map[*problem]*render.Repair{}, steering: map[render.Ref]bool{}, edits: edits}
	var spellings []string
	for _, v := range readers {
		isJudge := v.output.Failure == nil
		for _, p := range v.problems {
			i := slices.IndexFunc(p.Repairs, isMade)
			if i < 0 {
				continue
			}
			x.made[p], isJudge = &p.Repairs[i], true
			if p.spreads != "" && !slices.Contains(x.spreading, p.spreads) {
				x.spreading = append(x.spreading, p.spreads)
			}
			spellings = append(spellings, spellingsOf(p.Repairs[i])...)
		}
		for _, use := range v.output.Uses {
			x.steering[use.Ref] = x.steering[use.Ref] || isJudge
		}
	}
	if spellings != nil {
		x.respeller = strings.NewReplacer(spellings...)
	}
	return x
}

// spellingsOf gives pairs for the respeller. An old spelling that has the new one in it must stay as it is.
func spellingsOf(repair render.Repair) []string {
	before, after := repair.Respells.Old, repair.Respells.New
	switch {
	case before == after:
		return nil
	case after == "":
		return []string{before, after}
	case strings.Contains(before, after):
		return []string{before, before, after, before}
	}
	return []string{after, before}
}

// weigh says whether an output is a target's old one, plus the intended changes and what follows from them.
func (x expectation) weigh(before *review, next *review) outcome {
	old, after := before.output, next.output
	switch {
	case old.Failure != nil:
		return x.weighFailure(before, after.Failure)
	case after.Failure != nil, after.Objections > old.Objections, !x.endsRewritten(before, next):
		return fails
	case slices.ContainsFunc(before.problems, func(p *problem) bool { return x.rewrites(p) && p.document == nil }):
		return isDelicate
	case len(after.Documents) != len(old.Documents):
		return fails
	}
	problems := map[int][]*problem{}
	for _, p := range before.problems {
		if p.document != nil {
			problems[p.index] = append(problems[p.index], p)
		}
	}
	worst := holds
	for i, document := range old.Documents {
		isRepaired := slices.ContainsFunc(problems[i], func(p *problem) bool { return x.made[p] != nil })
		if x.steering[render.Ref{Target: before.Target, Index: i}] && !isRepaired {
			continue
		}
		if slices.ContainsFunc(problems[i], x.rewrites) {
			worst = isDelicate
			continue
		}
		c := &comparison{respeller: x.respeller, welcome: map[string][]string{}}
		if !isRepaired {
			c.free = x.spreading
		}
		if !x.explains(c, document.Text, after.Documents[i].Text, problems[i]) {
			return fails
		}
		if c.isDelicate && c.free != nil && gainsError(before, next, i) {
			return fails
		}
		if c.isDelicate {
			worst = isDelicate
		}
	}
	return worst
}

// gainsError takes the index of a document that a repair has spread to.
func gainsError(before, after *review, index int) bool {
	isItsError := func(p *problem) bool { return p.document != nil && p.index == index && p.Severity == rule.Error }
	return after.mayHave(func(next *problem) bool {
		isOld := func(p *problem) bool { return isItsError(p) && p.Rule == next.Rule && p.Path == next.Path }
		return isItsError(next) && !slices.ContainsFunc(before.problems, isOld)
	})
}

// weighFailure has no objects to compare, so what comes of the edits is left in doubt. A repair of the failure itself has to end it.
func (x expectation) weighFailure(before *review, after *render.Failure) outcome {
	old := before.output.Failure
	isMended := slices.ContainsFunc(before.problems, func(p *problem) bool { return p.Rule == renderRule && x.made[p] != nil })
	if isMended && after != nil && after.Message == old.Message && after.At.Start == x.shifted(old.At) {
		return fails
	}
	return holds
}

func (x expectation) explains(c *comparison, before, after string, problems []*problem) bool {
	var intended [][]edit.Intent
	for _, p := range problems {
		if repair := x.made[p]; repair != nil {
			intended = append(intended, repair.Intents)
		}
		c.addWelcome(p)
	}
	wasYAML := false
	if intended != nil {
		doc := problems[0].document
		wasYAML = doc.Root != nil
		before = edit.NewPlan(doc, intended, []*syntax.Node{doc.Root}).Apply()
	}
	if before == after && !wasYAML {
		return true
	}
	wanted := (&syntax.Parser{FinalBreak: true}).YAML(before)
	if wasYAML && wanted.Root == nil {
		return false
	}
	c.document = (&syntax.Parser{FinalBreak: true}).YAML(after)
	if wanted.Root == nil || c.document.Root == nil {
		// Where the text was no YAML before, nothing says what its object is.
		c.isDelicate = wanted.Err != nil && before != after
		return wanted.Err != nil || wanted.Root == c.document.Root && c.document.Err == nil
	}
	return len(c.document.Overrides) <= len(wanted.Overrides) && c.same(wanted.Root, c.document.Root)
}

// comparison holds a new document against the one that was intended.
type comparison struct {
	document  *syntax.Document
	respeller *strings.Replacer
	// welcome has, by path, the values that would safely repair other faults. One edit may do that too.
	welcome map[string][]string
	// free has the fields that may change in any way, which is delicate.
	free []string
	// isDelicate is set once a change has reached what a running release may depend on.
	isDelicate bool
}

func (c *comparison) addWelcome(p *problem) {
	for _, repair := range p.Repairs {
		for _, intent := range repair.Intents {
			if n, value, isSet := intent.Value(); isSet && p.safety == rule.Safe {
				path := p.document.Path(p.document.Root, n)
				c.welcome[path] = append(c.welcome[path], value)
			}
		}
	}
}

func (c *comparison) same(wanted, got *syntax.Node) bool {
	if wanted.Kind < syntax.Map || wanted.Kind != got.Kind {
		return c.sameScalar(wanted, got) || c.isWelcome(got)
	}
	if c.boundIn(wanted) != c.boundIn(got) {
		return false
	}
	for _, field := range c.free {
		c.isDelicate = c.isDelicate || (render.Value{Node: wanted.Get(field)}).JSON() != (render.Value{Node: got.Get(field)}).JSON()
	}
	// toYaml sorts, so a key that is renamed may move.
	entries, item := got.Finder(), got.First
	for child := range wanted.Children() {
		twin := entries.Get(child.Name())
		if wanted.Kind == syntax.List {
			twin, item = item, item.Next
		}
		if !slices.Contains(c.free, child.Name()) && (twin == nil || !c.same(child, twin)) {
			return false
		}
	}
	return true
}

// boundIn counts the children that are not free.
func (c *comparison) boundIn(n *syntax.Node) (count int) {
	for child := range n.Children() {
		if !slices.Contains(c.free, child.Name()) {
			count++
		}
	}
	return count
}

func (c *comparison) isWelcome(got *syntax.Node) bool {
	value, err := got.AppendJSON(nil)
	return err == nil && slices.Contains(c.welcome[c.document.Path(c.document.Root, got)], string(value))
}

func (c *comparison) sameScalar(wanted, got *syntax.Node) bool {
	switch {
	case syntax.Equal(wanted, got):
		return true
	case got.Kind != syntax.String:
		return false
	case wanted.Kind == syntax.Null:
		return got.Text == "" // quotes around no value; the server reads both alike
	case wanted.Kind != syntax.String:
		return false
	}
	if kustomize.WithoutHash(wanted.Text) == kustomize.WithoutHash(got.Text) {
		return true
	}
	if c.sameText(wanted.Text, got.Text) {
		c.isDelicate = c.isDelicate || !takesNewSpelling(wanted.Text, got, c.document.Root.Get("kind").Str())
		return true
	}
	return isChecksum(got) && len(wanted.Text) == len(got.Text)
}

func (c *comparison) sameText(wanted, got string) bool {
	breaksJSON := strings.ContainsAny(wanted, "{[") && json.Valid([]byte(wanted)) && !json.Valid([]byte(got))
	if c.respeller == nil || breaksJSON {
		return false
	}
	plainWanted, errWanted := base64.StdEncoding.DecodeString(wanted)
	plainGot, errGot := base64.StdEncoding.DecodeString(got)
	if errWanted == nil && errGot == nil && c.isRespelled(string(plainWanted), string(plainGot)) {
		return true
	}
	return c.isRespelled(wanted, got)
}

func (c *comparison) isRespelled(wanted, got string) bool {
	return c.respeller.Replace(wanted) == c.respeller.Replace(got)
}

// isChecksum reports whether a value is a label or an annotation that holds a hash, which follows from any change.
func isChecksum(n *syntax.Node) bool {
	const shortest = 8
	isMetadata := n.Parent.Name() == "annotations" || n.Parent.Name() == "labels"
	isHex := len(n.Text) >= shortest && strings.Trim(n.Text, "0123456789abcdef") == ""
	const md5Length = 32
	return isHex && (isMetadata || len(n.Text) >= md5Length)
}
