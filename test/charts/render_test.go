package charts_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render"
	ourhelm "github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestObjectsAreHelms(t *testing.T) {
	session := tools.Session(t, func(schema.Release) []string { return common.DefaultVersionSet })
	var targets, same, random int
	for _, chart := range charts(t) {
		sets := [][]string{nil}
		for _, values := range ourhelm.OwnValues(session.Files, chart) {
			sets = append(sets, []string{values})
		}
		for _, values := range sets {
			first, rendered := template(t, chart, values...)
			if !rendered {
				continue
			}
			second, _ := template(t, chart, values...)
			ours, theirs, again := renderObjects(t, session, chart, values), asJSON(first), asJSON(second)
			if len(ours) != len(theirs) {
				t.Errorf("%s %v: %d objects, and Helm has %d", chart, values, len(ours), len(theirs))
			}
			targets++
			for _, object := range theirs {
				switch {
				case slices.Contains(ours, object):
					same++
				case !slices.Contains(again, object):
					random++
				default:
					t.Errorf("%s %v lacks %.3000s", chart, values, object)
				}
			}
		}
	}
	t.Logf("%d targets: %d objects are the same, and %d differ between two runs of Helm", targets, same, random)
	if same == 0 {
		t.Error("nothing was compared")
	}
}

func renderObjects(t *testing.T, session *render.Session, chart string, values []string) []string {
	output, err := ourhelm.Install{Job: ourhelm.Job{Path: chart}, ValueFiles: values}.Target(session.Files, chart).Build(session, nil)
	if err != nil || output.Failure != nil {
		t.Fatalf("%s %v: %v %+v", chart, values, err, output)
	}
	var texts []string
	for _, document := range output.Documents {
		if !document.SchemaOnly {
			texts = append(texts, document.Text)
		}
	}
	return asJSON(tools.Documents(strings.Join(texts, "\n---\n")))
}

func asJSON(documents []string) (objects []string) {
	for _, document := range documents {
		// Helm trims each document, and ends it with one line break.
		object, _ := yaml.YAMLToJSON([]byte(strings.TrimSpace(document) + "\n"))
		objects = append(objects, string(object))
	}
	return objects
}

func TestHelmignoreIsReadAsHelmReadsIt(t *testing.T) {
	for _, c := range []struct{ patterns, cause string }{
		{"draft.yaml\n", ""},
		{"\ufeffdraft.yaml\r\n", ""},
		{"other.yaml\n", "missing value for if"},
		{"draft.yaml\n**/*.bak\n", ".helmignore"},
		{"draft.yaml\n[unclosed\n", ".helmignore"},
	} {
		chart := t.TempDir()
		tools.Write(t, chart, "Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
		tools.Write(t, chart, "templates/draft.yaml", "{{ if }}\n")
		tools.Write(t, chart, ".helmignore", c.patterns)

		_, rendered := template(t, chart)
		outcome := tools.Run(t, "", "check", chart)
		agrees := rendered == (outcome.Status == 0) && rendered == (c.cause == "")
		if !agrees || !strings.Contains(outcome.Stdout, c.cause) {
			t.Errorf("%q: rendered is %v, and we give %v", c.patterns, rendered, outcome)
		}
	}
}

var uncached = settings.Options{KubeVersion: version, Cache: cache.Off}

func TestACleanChartIsRenderedOnce(t *testing.T) {
	chart := filepath.Join(tools.Copy(t, "testdata"), "shop")
	p, err := project.Open(disk.WorkingTree(), project.Options{Options: uncached}, []string{chart})
	if err != nil {
		t.Fatal(err)
	}
	result, err := p.Run()
	if err != nil || len(result.Findings) > 0 || len(result.Targets) != 3 || result.Renders != 3 {
		t.Errorf("%v: %d renders for %v give %+v", err, result.Renders, result.Targets, result.Findings)
	}
}

func TestAThousandFaultyValuesTakeFewRenders(t *testing.T) {
	chart := tools.FaultyChart(t, 1000)
	p, err := project.Open(disk.WorkingTree(), project.Options{Options: uncached, Mode: project.Write}, []string{chart})
	if err != nil {
		t.Fatal(err)
	}
	result, err := p.Run()
	if err != nil || result.Fixed != 1000 || len(result.Findings) > 0 || result.Renders > 10 {
		t.Errorf("%v: %d renders fix %d, and leave %d", err, result.Renders, result.Fixed, len(result.Findings))
	}
}

func TestTheRendersOfFaultyReleasesGrowInStep(t *testing.T) {
	const releases = 60
	for _, layout := range []tools.Layout{tools.InFiles, tools.InOneFile, tools.InTerraform} {
		p, err := project.Open(disk.WorkingTree(), project.Options{Options: uncached}, []string{tools.FaultyReleases(t, layout, releases)})
		if err != nil {
			t.Fatal(err)
		}
		// Each is rendered, traced and proven, and all share two builds.
		result, err := p.Run()
		if err != nil || result.Counts().Safe != releases || result.Renders > 3*releases+2 {
			t.Errorf("%v: %d renders give %+v", err, result.Renders, result.Counts())
		}
	}
}

func TestSinceRendersOnlyWhatHasChangedAgain(t *testing.T) {
	const releases = 10
	dir := tools.FaultyReleases(t, tools.InFiles, releases)
	tools.Write(t, dir, "apps/web0.yaml", strings.Replace(tools.Read(t, dir, "apps/web0.yaml"), "1MiB", "1Mi", 1))
	renders := func(since string) int {
		p, err := project.Open(disk.WorkingTree(), project.Options{Options: uncached, Since: since}, []string{dir})
		if err != nil {
			t.Fatal(err)
		}
		result, err := p.Run()
		if err != nil {
			t.Fatal(err)
		}
		return result.Renders
	}
	if more := renders("HEAD") - renders(""); more != 2 {
		t.Errorf("the commit takes %d renders, and not the one build and the one release", more)
	}
}
