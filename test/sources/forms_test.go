package sources_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
	"sigs.k8s.io/yaml"
)

// The real tool decides: where it makes the same of a form, so do we. Where it does not, we name the cause.
func TestSourcesAsPeopleSaveThem(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		deployed, _ := s.render(t, s.repaired)
		places := placesIn(t, s.faulty.write(t))
		forms := maps.Clone(tools.Forms)
		forms["tabs"] = indentWithTabs
		forms["Latin-1"] = strings.NewReplacer("ü", "\xfc").Replace
		// A line that a repair writes anew has no such space, and in the samples those end in a brace.
		forms["trailing spaces"] = strings.NewReplacer("{\n", "{\n", "}\n", "}\n", "\n", "  \n").Replace
		for _, name := range s.faulty.names() {
			for form, save := range forms {
				situation := name + " with " + form
				repaired := s.repaired.with(name, save(s.repaired[name]))
				objects, isRead := s.render(t, repaired)
				if !isRead || !slices.Equal(objects, deployed) {
					wantCause(t, repaired, name, form)
					continue
				}
				dir := s.faulty.with(name, save(s.faulty[name])).write(t)
				keepsColumns := form != "tabs"
				if got := placesIn(t, dir); keepsColumns && !slices.Equal(got, places) {
					t.Errorf("%s: the findings are\n%q, want\n%q", situation, got, places)
				}
				run(t, project.Write, dir)
				repaired.wantIn(t, dir, situation)
			}
		}
	})
}

var indentation = regexp.MustCompile(`(?m)^(  )+`)

func indentWithTabs(text string) string {
	return indentation.ReplaceAllStringFunc(text, func(spaces string) string { return strings.Repeat("\t", len(spaces)/2) })
}

// render gives what the real tool prints, as JSON where that is YAML.
func (s sample) render(t *testing.T, f files) (objects []string, isRead bool) {
	folders := []string{tools.Helm(t), tools.Kustomize(t), tools.Conda(t, "terraform=1.15.5"), os.Getenv("PATH")}
	cmd := tools.Command([]string{"PATH=" + strings.Join(folders, string(os.PathListSeparator)), "CHECKPOINT_DISABLE=1"}, "sh", "-ec", s.command)
	cmd.Dir = f.write(t)
	outcome := tools.Exec(t, cmd)
	for _, document := range tools.Documents(outcome.Stdout) {
		object, _ := yaml.YAMLToJSON([]byte(document))
		objects = append(objects, string(object))
	}
	return objects, outcome.Status == 0
}

func placesIn(t *testing.T, dir string) (places []string) {
	for _, f := range run(t, project.Check, dir).Findings {
		places = append(places, fmt.Sprintf("%s:%d:%d %s", strings.TrimPrefix(f.File, dir), f.Start.Line, f.Start.Column, f.Rule))
	}
	return places
}

// wantCause is for files that would be right but for the form of one.
func wantCause(t *testing.T, f files, name, form string) {
	t.Helper()
	cause := map[string]string{
		"BOM": "byte order mark", "UTF-16LE": "UTF-16", "UTF-16BE": "UTF-16", "Latin-1": "UTF-8",
		"tabs": "tab", "tab after colon": "tab", "trailing spaces": "space",
	}[form]
	dir := f.write(t)
	findings := run(t, project.Write, dir).Findings
	namesCause := func(f finding.Finding) bool {
		return f.File == filepath.Join(dir, name) && cause != "" && strings.Contains(f.Message, cause)
	}
	if !slices.ContainsFunc(findings, namesCause) {
		t.Errorf("%s with %s changes what is deployed, and we say %+v", name, form, findings)
	}
	f.wantIn(t, dir, name+" with "+form)
}

// Such a file gets no move, and above all no broken one.
func TestLinesThatEndInCRAloneStayWhole(t *testing.T) {
	pod := strings.ReplaceAll(rule.Container("hostname: web")+"  priority: 1\n", "\n", "\r")
	for _, f := range []files{{"pod.yaml": pod}, {"templates/pod.yaml": pod, "Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}"}} {
		dir := f.write(t)
		if findings := run(t, project.Check, dir).Findings; len(findings) != 1 || findings[0].Fix != nil {
			t.Errorf("%+v", findings)
		}
		run(t, project.Write, dir)
		f.wantIn(t, dir, "CR")
	}
}
