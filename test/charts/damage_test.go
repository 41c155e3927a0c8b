package charts_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// damage is a pattern for a line, and what replaces it.
type damage struct{ pattern, replacement string }

// damages are the slips that cost a value its type or its spelling.
var damages = []damage{
	{`(: +)"(\d[\d.]*|true|false)"`, `$1$2`},
	{`(: +)(\d+|true|false)( *(#.*)?)$`, `$1"$2"$3`},
	{`(: +"?\d+[MG]i)\b`, `${1}B`},
	{`(: +"?\d+)Mi\b`, `${1}mi`},
	{`(: +"?)IfNotPresent\b`, `${1}ifNotPresent`},
	{`(: +"?)ClusterIP\b`, `${1}clusterIP`},
	{`(: +"?)TCP\b`, `${1}tcp`},
	{` *\| *quote\b`, ``},
	{`(: +)"(\{\{[^"]*\}\})"$`, `$1$2`},
	{`(: +\{\{[^|{]*[^ -]) *\}\}$`, `$1 | quote }}`},
}

// mutant is a chart with one damaged line.
type mutant struct {
	file, text string
	line       int
}

func mutantsOf(t *testing.T, chart string, damages []damage) (mutants []mutant) {
	files, _ := filepath.Glob(filepath.Join(chart, "templates", "*.*"))
	deeper, _ := filepath.Glob(filepath.Join(chart, "templates", "*", "*.*"))
	for _, file := range slices.Concat(files, deeper, []string{filepath.Join(chart, "values.yaml")}) {
		lines := strings.Split(tools.Read(t, file), "\n")
		for _, damage := range damages {
			pattern := regexp.MustCompile(damage.pattern)
			for i, line := range lines {
				if pattern.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
					damaged := slices.Clone(lines)
					damaged[i] = pattern.ReplaceAllString(line, damage.replacement)
					mutants = append(mutants, mutant{file, strings.Join(damaged, "\n"), i + 1})
				}
			}
		}
	}
	return mutants
}

// trial is a chart that Helm renders, with what a server makes of it.
type trial struct {
	*testing.T
	server *apiserver.Server
	chart  string
	// original is as objects gives them, and steady is set for those that two renders agree on.
	original []string
	steady   []bool
	// verdicts is by the text of a document.
	verdicts map[string]bool
}

// objects gives "" for each that the server refuses, and nil where Helm does.
func (t *trial) objects() (objects []string) {
	documents, _ := template(t.T, t.chart)
	for _, object := range asJSON(documents) {
		if _, known := t.verdicts[object]; !known {
			t.verdicts[object] = t.server.Create(t, []byte(object)).OK()
		}
		if !t.verdicts[object] {
			object = ""
		}
		objects = append(objects, object)
	}
	return objects
}

// compare says whether the chart now has an object that is newly refused, and whether it has one that is taken but changed.
func (t *trial) compare() (refused, changed bool) {
	objects := t.objects()
	if len(objects) != len(t.original) {
		return false, objects != nil
	}
	for i, object := range objects {
		refused = refused || object == "" && t.original[i] != ""
		changed = changed || object != "" && t.steady[i] && object != t.original[i]
	}
	return refused, changed
}

type score struct{ refused, located, repaired, safely, worse int }

func (t *trial) try(m mutant, s *score) {
	original := tools.Read(t, m.file)
	tools.Write(t, "", m.file, m.text)
	defer tools.Write(t, "", m.file, original)
	refused, changed := t.compare()
	if !refused || changed {
		return
	}
	s.refused++
	copied := tools.Copy(t.T, t.chart)
	defer restore(t.T, t.chart, copied)
	args := []string{"--kube-version", version, t.chart}
	findings := tools.Check(t, "", args...)
	isOnLine := func(f tools.Finding) bool { return f.File == m.file && f.Line == m.line }
	isLocated := slices.ContainsFunc(findings, isOnLine)
	isSafe := slices.ContainsFunc(findings, func(f tools.Finding) bool { return isOnLine(f) && f.Fix != nil && f.Fix.Safety == "safe" })
	tools.Run(t, "", append([]string{"fix", "--unsafe"}, args...)...)
	refused, changed = t.compare()
	lineOf := func(text string) string { return strings.Split(text, "\n")[m.line-1] }
	isRepaired := isLocated && !refused && !changed && lineOf(tools.Read(t, m.file)) != lineOf(m.text)
	what := fmt.Sprintf("%s:%d: %s\n%+v", m.file, m.line, lineOf(m.text), findings)
	if isLocated {
		s.located++
	}
	switch {
	case changed || t.objects() == nil:
		s.worse++
		t.Errorf("made worse: %s", what)
	case isRepaired && isSafe:
		s.repaired++
		s.safely++
	case isRepaired:
		s.repaired++
		t.Logf("unsafe: %s", what)
	default:
		t.Logf("missed: %s", what)
	}
}

func restore(t *testing.T, chart, copied string) {
	if err := errors.Join(os.RemoveAll(chart), os.Rename(copied, chart)); err != nil {
		t.Fatal(err)
	}
}

func TestDamagedLinesAreFoundAndRepaired(t *testing.T) {
	const seed, mostPerChart = 1, 120
	var s score
	for _, chart := range charts(t) {
		// What a fix would change in the undamaged chart is no part of the trial.
		tools.Run(t, "", "fix", "--unsafe", "--kube-version", version, chart)
		trial := &trial{T: t, server: apiserver.Shared(t, version), chart: chart, verdicts: map[string]bool{}}
		trial.original = trial.objects()
		for i, object := range trial.objects() {
			trial.steady = append(trial.steady, object == trial.original[i])
		}
		if trial.original == nil {
			continue
		}
		mutants := mutantsOf(t, chart, damages)
		rand.New(rand.NewPCG(seed, seed)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
		for _, m := range mutants[:min(len(mutants), mostPerChart)] {
			trial.try(m, &s)
		}
	}
	t.Logf("%+v", s)
	if s.refused < 40 || s.repaired*100 < s.refused*95 || s.safely*100 < s.repaired*90 {
		t.Errorf("too few: %+v", s)
	}
}
