package overlays_test

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// damages are slips in a value's type, spelling or range, or in a key. Each is a pattern for a line, and what replaces it.
var damages = [][2]string{
	{`([:-] +)"(\d[\d.]*|true|false)"`, `$1$2`},
	{`(: +)(\d+|true|false)$`, `$1"$2"`},
	{`(: +)(\d+)$`, `$1-$2`},
	{`(: +"?\d+[MG]i)\b`, `${1}B`},
	{`(: +)([A-Z]\w+)$`, `$1${2}x`},
	{`^( {4,}(- )?name: +)([a-z][\w-]*)$`, `$1${3}_X`},
	{`^( {2,}(- )?[a-z]\w{4,})\w: `, `$1: `},
}

// mutant is a tree with one damaged line.
type mutant struct {
	dir, file, text string
	line            int
}

func mutantsOf(t *testing.T, dir string, files []string) (mutants []mutant) {
	for _, file := range files {
		text := tools.Read(t, file)
		if filepath.Ext(file) != ".yaml" || strings.Contains(text, "CustomResourceDefinition") {
			continue
		}
		lines := strings.Split(text, "\n")
		for _, damage := range damages {
			pattern := regexp.MustCompile(damage[0])
			for i, line := range lines {
				if pattern.MatchString(line) && !strings.Contains(line, "kind:") {
					damaged := slices.Clone(lines)
					damaged[i] = pattern.ReplaceAllString(line, damage[1])
					mutants = append(mutants, mutant{dir, file, strings.Join(damaged, "\n"), i + 1})
				}
			}
		}
	}
	return mutants
}

type trial struct {
	*testing.T
	server *apiserver.Server
	// verdicts is by the text of an object.
	verdicts map[string]bool

	refused, located, repaired int
}

// refusals counts the objects of a build that the server does not take. It gives -1 where kustomize fails.
func (t *trial) refusals(dir string) (count int) {
	objects := build(t.T, dir)
	if objects == nil {
		return -1
	}
	for _, object := range objects {
		if _, known := t.verdicts[object]; !known {
			t.verdicts[object] = t.server.Create(t, []byte(object)).OK()
		}
		if !t.verdicts[object] {
			count++
		}
	}
	return count
}

func (t *trial) try(m mutant, before int) {
	original := tools.Read(t, m.file)
	tools.Write(t, "", m.file, m.text)
	defer tools.Write(t, "", m.file, original)
	if t.refusals(m.dir) <= before {
		return
	}
	t.refused++
	findings := tools.Check(t, "", "--kube-version", version, m.file)
	isThere := func(f tools.Finding) bool { return f.File == m.file && f.Line == m.line && f.Severity == "error" }
	i := slices.IndexFunc(findings, isThere)
	if i < 0 {
		t.Logf("missed: %s:%d: %s\n%+v", m.file, m.line, strings.Split(m.text, "\n")[m.line-1], findings)
		return
	}
	t.located++
	if fix := findings[i].Fix; fix == nil || fix.Safety != "safe" || len(findings) > 1 {
		return
	}
	tools.Run(t, "", "fix", "--kube-version", version, m.file)
	if t.refusals(m.dir) != before {
		t.Errorf("the fix of %s:%d does not mend it", m.file, m.line)
	}
	t.repaired++
}

func TestDamagedLinesAreFound(t *testing.T) {
	const seed, most = 1, 600
	outputs := buildable(t, tree(t))
	trial := &trial{T: t, server: apiserver.Shared(t, version), verdicts: map[string]bool{}}
	isIncluded := map[string]bool{}
	for dir, output := range outputs {
		for _, path := range output.Covers {
			isIncluded[path] = isIncluded[path] || filepath.Dir(path) != dir
		}
	}
	var mutants []mutant
	before, isTaken := map[string]int{}, map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(outputs)) {
		if isIncluded[filepath.Join(dir, "kustomization.yaml")] || outputs[dir].Failure != nil {
			continue
		}
		files := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(outputs[dir].Covers))), func(path string) bool { return isTaken[path] })
		for _, path := range files {
			isTaken[path] = true
		}
		before[dir], mutants = trial.refusals(dir), append(mutants, mutantsOf(t, dir, files)...)
	}
	rand.New(rand.NewPCG(seed, seed)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	for _, m := range mutants[:min(len(mutants), most)] {
		trial.try(m, before[m.dir])
	}
	t.Logf("%d refused, %d found on their line, %d safely repaired", trial.refused, trial.located, trial.repaired)
	if trial.refused < 80 || trial.located*100 < trial.refused*95 {
		t.Error("too few")
	}
}
