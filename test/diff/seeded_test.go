package diff_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// score counts for one mode.
type score struct {
	// runs has all. Of those, idle ones change nothing, and broken ones make the tool or the server fail, which diff has told or not.
	runs, idle, broken, told int
	// An object is unseen if diff names only fields that are random for the real tool.
	rightObjects, wrongObjects, unseenObjects int
	// A field is joint if no edit alone changes it so.
	fields, onTheirLine, jointFields int
}

func (s *score) add(other score) {
	*s = score{
		s.runs + other.runs, s.idle + other.idle, s.broken + other.broken, s.told + other.told,
		s.rightObjects + other.rightObjects, s.wrongObjects + other.wrongObjects, s.unseenObjects + other.unseenObjects,
		s.fields + other.fields, s.onTheirLine + other.onTheirLine, s.jointFields + other.jointFields,
	}
}

func TestSeededEdits(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("KUBETRUE_EDITS"), "24"))
	if err != nil {
		t.Fatalf("KUBETRUE_EDITS: %v", err)
	}
	inEachSet(t, func(t *testing.T, samples []*sample) {
		var mutex sync.Mutex
		var single, several score
		t.Cleanup(func() {
			wantEnough(t, "one edit", single)
			wantEnough(t, "several edits", several)
		})
		for i, s := range samples {
			t.Run(s.target, func(t *testing.T) {
				t.Parallel()
				alone, together := newOracle(t, s).tryAll(rand.New(rand.NewPCG(1, uint64(i))), count)
				mutex.Lock()
				defer mutex.Unlock()
				single.add(alone)
				several.add(together)
			})
		}
	})
}

func wantEnough(t *testing.T, mode string, s score) {
	t.Logf("%s: %+v", mode, s)
	if s.fields == 0 || s.onTheirLine*100 < s.fields*95 {
		t.Errorf("%s: %d of %d fields name their line", mode, s.onTheirLine, s.fields)
	}
}

// tryAll tries each edit alone, and then three to five that change something, with up to two that do not.
func (o *oracle) tryAll(random *rand.Rand, count int) (alone, together score) {
	var working, idle []*edit
	for _, e := range o.pick(o.T, random, count) {
		e.alone = o.try([]*edit{e}, &alone)
		switch {
		case e.alone == nil:
		case len(o.actions(e.alone)) == 0:
			idle = append(idle, e)
		default:
			working = append(working, e)
		}
	}
	for range count / 3 {
		if edits := draw(random, nil, working, 3+random.IntN(3)); len(edits) >= 3 {
			o.try(draw(random, edits, idle, 2), &together)
		}
	}
	return alone, together
}

// draw adds some edits of other lines to those that are drawn.
func draw(random *rand.Rand, drawn, from []*edit, count int) []*edit {
	most := len(drawn) + count
	for _, i := range random.Perm(len(from)) {
		isTaken := slices.ContainsFunc(drawn, func(e *edit) bool { return e.file == from[i].file && e.index == from[i].index })
		if !isTaken && len(drawn) < most {
			drawn = append(drawn, from[i])
		}
	}
	return drawn
}

// try gives the state with some edits, or nil if they break it.
func (o *oracle) try(edits []*edit, s *score) state {
	defer o.apply(o.T, edits)()
	now, r := o.now(), o.diff(o.T)
	s.runs++
	if refusal := o.refusal(now); now == nil || refusal != "" {
		s.broken++
		if r.outcome.Status == 1 || len(r.Unchecked) > 0 {
			s.told++
		} else {
			o.Errorf("not told, with %d changes: %v\n%.500s", len(r.Changes), edits, cmp.Or(refusal, o.run(o.T).Stderr))
		}
		return nil
	}
	actions := o.actions(now)
	if len(actions) == 0 {
		s.idle++
	}
	missed := maps.Clone(actions)
	for _, c := range r.Changes {
		isSteady := func(f field) bool { return !o.random[c.placeOf(f)] }
		switch {
		case actions[c.identity()] == c.Action:
			s.rightObjects++
			o.judgeLines(c, now, edits, s)
		case len(actions) > 0 && len(c.Fields) > 0 && !slices.ContainsFunc(c.Fields, isSteady):
			s.unseenObjects++
		default:
			s.wrongObjects++
			o.Errorf("wrong object: %+v is %q after %v", c, actions[c.identity()], edits)
		}
		delete(missed, c.identity())
	}
	for id, action := range missed {
		s.wrongObjects++
		o.Errorf("missed object: %v is %s after %v\n%.500v %v", id, action, edits, o.changedLeaves(id, now), r.Unchecked)
	}
	return now
}

func (o *oracle) judgeLines(c change, now state, edits []*edit, s *score) {
	for _, f := range c.fields() {
		causes := o.causes(c.placeOf(f), now, edits)
		if len(causes) == 0 {
			s.jointFields++
			continue
		}
		s.fields++
		if slices.ContainsFunc(causes, func(e *edit) bool { return e.file == f.File && e.lineAmong(edits) == f.Line }) {
			s.onTheirLine++
		} else {
			o.Logf("wrong line: %s %v %+v\nis caused by %v at %d\namong %v", c.Action, c.identity(), f, causes, causes[0].lineAmong(edits), edits)
		}
	}
}
