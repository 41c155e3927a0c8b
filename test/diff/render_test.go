package diff_test

import (
	"slices"
	"strings"
	"testing"
)

const hidden = "(hidden)"

// asWritten has objects as a tool prints them.
func asWritten(objects []object) state {
	all := state{}
	for _, o := range objects {
		id := o.identity()
		all[id] = answer{id: id, leaves: slices.Concat(all[id].leaves, o.leaves())}
	}
	return all
}

func (s *sample) render(t *testing.T, flags ...string) state {
	outcome := s.kubetrue(t, append([]string{"render", "--target", s.target}, flags...)...)
	if outcome.Status != 0 {
		t.Errorf("render of %s ended with %d: %s", s.target, outcome.Status, outcome.Stderr)
	}
	return asWritten(objectsOf(outcome.Stdout))
}

// renderScore counts the values that are hidden outside Secrets.
type renderScore struct{ objects, values, random, hidden int }

func TestRenderGivesTheToolsObjects(t *testing.T) {
	inEachSet(t, func(t *testing.T, samples []*sample) {
		var s renderScore
		for _, one := range samples {
			one.compareRenders(t, &s)
		}
		t.Logf("%+v", s)
		if s.values == 0 {
			t.Error("nothing was compared")
		}
	})
}

func (s *sample) compareRenders(t *testing.T, score *renderScore) {
	theirs, shown, veiled := asWritten(s.build(t)), s.render(t, "--show-secrets"), s.render(t)
	s.awaitNextSecond()
	random := differing(theirs, asWritten(s.build(t)))
	if len(shown) != len(theirs) || len(veiled) != len(theirs) {
		t.Errorf("%s: %d objects, %d with hidden values, and the tool has %d", s.target, len(shown), len(veiled), len(theirs))
	}
	for id, a := range theirs {
		if len(shown[id].leaves) != len(a.leaves) || len(veiled[id].leaves) != len(a.leaves) {
			t.Errorf("%s: %v has %d values, %d if hidden, and the tool's has %d", s.target, id, len(shown[id].leaves), len(veiled[id].leaves), len(a.leaves))
			continue
		}
		score.objects++
		for i, want := range a.leaves {
			score.values++
			plain, masked := shown[id].leaves[i], veiled[id].leaves[i]
			if random[place{id, want.path}] {
				score.random++
				want.text = plain.text
			}
			isData := id.kind == "Secret" && (overlap(want.path, "data") || overlap(want.path, "stringData"))
			isHidden := masked.path == want.path && strings.Contains(masked.text, hidden)
			switch {
			case plain != want:
				t.Errorf("%s: %v has %.300v, and the tool's has %.300v", s.target, id, plain, want)
			case isData && want.kind == "string" && want.text != "" && masked.text != hidden:
				t.Errorf("%s: %v shows %s", s.target, id, want.path)
			case isHidden && !isData:
				score.hidden++
				t.Logf("hidden: %s: %v %s, in %d places", s.target, id, want.path, strings.Count(masked.text, hidden))
			case !isHidden && masked != want:
				t.Errorf("%s: without --show-secrets, %v has %.300v for %.300v", s.target, id, masked, want)
			}
		}
	}
}
