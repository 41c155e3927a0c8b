package charts_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// slips are those that real charts have in the branches which their defaults skip.
var slips = []damage{
	{`\bnindent\b`, `indent`},
	{`\b(n?indent) 4\b`, `$1 2`}, {`\b(n?indent) 6\b`, `$1 4`}, {`\b(n?indent) 8\b`, `$1 6`}, {`\b(n?indent) 12\b`, `$1 10`},
	{`\b(n?indent) 4\b`, `$1 6`}, {`\b(n?indent) 8\b`, `$1 10`},
	{`\{\{- (toYaml [^|]+) \| nindent \d+`, `{{ $1`},
	{`\{\{- toYaml ([^|]+) \| nindent \d+`, `{{ $1`},
	{` *\| *quote\b`, ``},
	{`\$\.(Values|Release|Chart)\b`, `.$1`},
	{`(include "[^"]+") \$ `, `$1 . `},
	{`(include|template) "([^"]+)"`, `$1 "${2}s"`},
	{`^( +(?:- )?[a-z][A-Za-z]+)([a-z])([a-z]):( |$)`, `$1$3$2:$4`},
	{`^(apiVersion: (?:policy|autoscaling|networking.k8s.io|batch|rbac.authorization.k8s.io))/v\d$`, `$1/v1beta1`},
}

// judge is the real Helm with a real server.
type judge struct {
	*testing.T
	server *apiserver.Server
	chart  string
	// verdicts is by the text of a document.
	verdicts map[string]apiserver.Response
	// isConfirmed has the findings that were held against them.
	isConfirmed map[string]bool
}

func newJudge(t *testing.T, chart string) judge {
	return judge{t, apiserver.Shared(t, version), chart, map[string]apiserver.Response{}, map[string]bool{}}
}

func (j judge) template(arguments ...string) tools.Outcome {
	return tools.Exec(j, helm(j.T, append([]string{"template", j.chart, "--kube-version", version + ".0", "--namespace", "default"}, arguments...)...))
}

// refusals gives the kind of each object that the server refuses, or "" where Helm fails. A custom kind that it lacks is none.
func (j judge) refusals(arguments ...string) (kinds []string) {
	outcome := j.template(arguments...)
	if outcome.Status != 0 {
		return []string{""}
	}
	for _, object := range asJSON(tools.Documents(outcome.Stdout)) {
		if _, isKnown := j.verdicts[object]; !isKnown {
			j.verdicts[object] = j.server.Create(j, []byte(object))
		}
		head := render.HeadOf(new(syntax.Parser).JSON(object).Root)
		isCustom := strings.Contains(head.Group(), ".") && !schema.IsBuiltinGroup(head.Group())
		if verdict := j.verdicts[object]; !verdict.OK() && !isCustom {
			kinds = append(kinds, head.Kind)
		}
	}
	return kinds
}

// explore holds each error that only exploring finds against the real tools, if they know its kind.
func (j judge) explore() (findings []tools.Finding) {
	for _, f := range tools.Check(j, "", "--explore", "--kube-version", version, j.chart) {
		if f.With == nil {
			continue
		}
		findings = append(findings, f)
		if key := fmt.Sprint(f.File, f.Line, f.With); f.Severity == "error" && !j.isConfirmed[key] {
			j.isConfirmed[key] = true
			refused := j.refusals(f.With...)
			if !slices.Contains(refused, "") && !slices.Contains(refused, f.Kind) && (f.Kind != "" || refused == nil) {
				j.Errorf("the real tools take %+v", f)
			}
		}
	}
	return findings
}

// plant is a chart with its sets of values set aside, so that they say which faults are real, and kubetrue cannot see them.
type plant struct {
	judge
	// sets has the arguments for those that the real tools take. The first is none.
	sets [][]string
}

func newPlant(t *testing.T, chart string) plant {
	p, aside := plant{judge: newJudge(t, chart)}, t.TempDir()
	inCI, _ := filepath.Glob(filepath.Join(chart, "ci", "*.yaml"))
	beside, _ := filepath.Glob(filepath.Join(chart, "values-*.yaml"))
	all := [][]string{nil}
	for _, file := range append(inCI, beside...) {
		all = append(all, []string{"--values", tools.Write(t, aside, filepath.Base(file), tools.Read(t, file))})
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	for i, arguments := range all {
		if p.refusals(arguments...) == nil {
			p.sets = append(p.sets, arguments)
		} else if i == 0 {
			break
		}
	}
	return p
}

// setFor gives one that takes a line of a template, if the defaults do not.
func (p plant) setFor(m mutant) (arguments []string) {
	original := tools.Read(p, m.file)
	defer tools.Write(p, "", m.file, original)
	lines := strings.Split(original, "\n")
	lines[m.line-1] = regexp.MustCompile(`^\s*`).ReplaceAllString(lines[m.line-1], `$0{{ fail "taken" }}`)
	tools.Write(p, "", m.file, strings.Join(lines, "\n"))
	for _, set := range p.sets {
		if strings.Contains(p.template(set...).Stderr, "taken") {
			return set
		}
	}
	return nil
}

type harvest struct{ planted, found, repaired int }

func (p plant) try(m mutant, h *harvest) {
	arguments := p.setFor(m)
	original := tools.Read(p, m.file)
	defer tools.Write(p, "", m.file, original)
	tools.Write(p, "", m.file, m.text)
	if arguments == nil || p.refusals(arguments...) == nil {
		return
	}
	h.planted++
	findings := p.explore()
	i := slices.IndexFunc(findings, func(f tools.Finding) bool { return f.File == m.file && f.Line == m.line })
	if i < 0 {
		p.Logf("missed %s:%d: %s\n%+v", m.file, m.line, strings.Split(m.text, "\n")[m.line-1], findings)
		return
	}
	h.found++
	if findings[i].Fix == nil {
		return
	}
	copied := tools.Copy(p.T, p.chart)
	defer restore(p.T, p.chart, copied)
	tools.Run(p, "", "fix", "--unsafe", "--explore", "--kube-version", version, p.chart)
	if p.refusals(arguments...) == nil {
		h.repaired++
	} else {
		p.Logf("not repaired %s:%d: %s", m.file, m.line, strings.Split(tools.Read(p, m.file), "\n")[m.line-1])
	}
}

// scaffold gives the chart of `helm create`, with values that take its branches.
func scaffold(t *testing.T) string {
	chart := filepath.Join(t.TempDir(), "web")
	tools.Must(t, helm(t, "create", chart))
	tools.Write(t, chart, "ci/full-values.yaml", tools.Read(t, "testdata/scaffold-values.yaml"))
	return chart
}

func TestPlantedFaultsAreFound(t *testing.T) {
	const seed = 1
	all, mostPerChart := charts(t), 12
	if os.Getenv("KUBETRUE_CHARTS") == "" {
		all, mostPerChart = []string{scaffold(t)}, 40
	}
	var h harvest
	for _, chart := range all {
		p := newPlant(t, chart)
		mutants := slices.DeleteFunc(mutantsOf(t, chart, slips), func(m mutant) bool { return len(p.sets) < 2 || strings.HasSuffix(m.file, "values.yaml") })
		rand.New(rand.NewPCG(seed, seed)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
		before := h.planted
		for i := 0; i < min(len(mutants), 8*mostPerChart) && h.planted-before < mostPerChart; i++ {
			p.try(mutants[i], &h)
		}
	}
	t.Logf("%+v", h)
	if h.planted < 30 || h.found*100 < h.planted*90 {
		t.Errorf("too few: %+v", h)
	}
}

func TestExploredErrorsAreRefused(t *testing.T) {
	found := 0
	for _, chart := range charts(t) {
		found += len(newJudge(t, chart).explore())
	}
	t.Logf("%d findings", found)
	if os.Getenv("KUBETRUE_CHARTS") == "" && found > 0 {
		t.Error("the chart has no fault")
	}
}

// Each faulty line of that chart is marked.
func TestEachFaultIsShownByItsArguments(t *testing.T) {
	const mark = "{{/* fault */}}"
	chart := filepath.Join(tools.Copy(t, "testdata"), "unfinished")
	var wanted, got []string
	templates, _ := filepath.Glob(filepath.Join(chart, "templates", "*"))
	for _, file := range templates {
		text := tools.Read(t, file)
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, mark) {
				wanted = append(wanted, fmt.Sprint(file, ":", i+1))
			}
		}
		tools.Write(t, "", file, strings.ReplaceAll(text, mark, ""))
	}
	// Without a token, the chart fails for another reason.
	j, token := newJudge(t, chart), []string{"--set", "token=a"}
	findings := j.explore()
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.File, ":", f.Line))
		for i := 0; i < len(f.With); i += 2 {
			if rest := slices.Concat(token, f.With[:i], f.With[i+2:]); !strings.HasPrefix(f.With[i+1], "token=") && j.refusals(rest...) != nil {
				t.Errorf("%s is not needed for %+v", f.With[i+1], f)
			}
		}
	}
	if !slices.Equal(got, wanted) {
		t.Fatalf("found %v\nwanted %v", got, wanted)
	}

	if outcome := tools.Run(t, "", "fix", "--explore", "--unsafe", "--kube-version", version, chart); outcome.Status != 0 {
		t.Error(outcome)
	}
	for _, f := range findings {
		if j.refusals(slices.Concat(token, f.With)...) != nil {
			t.Errorf("%+v is not repaired:\n%s", f, tools.Read(t, f.File))
		}
	}
}
