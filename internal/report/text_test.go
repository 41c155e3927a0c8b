package report_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

func withFields(fields ...change.Field) *report.Comparison {
	c := object(change.Changed, "ConfigMap", "web", "prod")
	c.Fields = fields
	return comparisonOf(c)
}

func TestAStringIsBareOnlyWhereItIsPlainlyOne(t *testing.T) {
	bare := []string{"web:1", "128Mi", "/var/run", "--port=80", "größe", "1.2.3"}
	quoted := []string{"", "1", "1.10", "0755", "true", "on", "null", "~", "a b", " a", "a,b", "{}", "[]", "->", "::1", `a\b`, "a\nb"}
	for _, text := range slices.Concat(bare, quoted) {
		value, _ := json.Marshal(text)
		want := strings.ReplaceAll(string(value), `\u003e`, ">")
		if slices.Contains(bare, text) {
			want = text
		}
		wantIn(t, write(t, withFields(change.Field{Path: "data.a", Old: "null", New: string(value)}), "text"), "data.a: null -> "+want+"\n")
	}
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	start := strings.Repeat("é", 5000)
	items := strings.Repeat(`"--flag",`, 100)
	for _, f := range []change.Field{
		{Old: `"` + start + `before"`, New: `"` + start + `after"`},
		{Old: `[` + items + `"before"]`, New: `[` + items + `"after"]`},
		{Lines: []string{"-" + start + "before", "+" + start + "after"}},
	} {
		text := write(t, withFields(f), "text")
		wantIn(t, text, "before", "after")
		if len(text) > 500 {
			t.Errorf("it is long:\n%s", text)
		}
	}
}

func TestWhatIsClippedIsCountedAndVerboseShowsIt(t *testing.T) {
	fields := []change.Field{
		{Path: "list", New: "[" + strings.Repeat("1000,", 99) + "4242]"},
		{Path: "text", Lines: append(slices.Repeat([]string{"+line"}, 99), "+last line")},
	}
	for i := range 100 {
		fields = append(fields, change.Field{Path: fmt.Sprint("key", i), New: "1"})
	}
	c := withFields(fields...)
	wantIn(t, write(t, c, "text"), "… 85 more]", "and 84 more lines", "and 100 more fields")
	c.Verbose = true
	wantIn(t, write(t, c, "text"), "4242]", "last line", "key99")

	c = chartUpgrade()
	c.Verbose = true
	text := write(t, c, "text")
	wantIn(t, text, c.Targets[39], "stack-part-59", "stack-1.2.0 -> stack-1.3.0")
	wantNotIn(t, text, " more")
}

func TestEachLossOfDataIsNamed(t *testing.T) {
	c := comparisonOf()
	for i := range 12 {
		claim := object(change.Removed, "PersistentVolumeClaim", fmt.Sprint("data-", i), "prod")
		claim.Pruner, claim.Effects = "Helm", dataLoss
		service := object(change.Removed, "Service", fmt.Sprint("web-", i), "prod")
		service.Pruner, service.Cause = "Helm", at(service.Name+".yaml", 1)
		c.Changes = append(c.Changes, service, claim)
	}
	text := write(t, c, "text")
	if count := strings.Count(text, "Helm deletes it, and its data is lost"); count != 12 {
		t.Errorf("%d are named:\n%s", count, text)
	}
	wantIn(t, text, "data-11", "- 12 objects in prod", "Helm deletes them", "web-0.yaml:1 and 11 more", "12 Service")
}

func TestChangesThatDifferShareNoBlock(t *testing.T) {
	for what, vary := range map[string]func(*change.Change){
		"kind":    func(c *change.Change) { c.Kind = "Secret" },
		"value":   func(c *change.Change) { c.Fields[0].New = "3" },
		"cause":   func(c *change.Change) { c.Fields[0].Cause.Number++ },
		"effect":  func(c *change.Change) { c.Effects = restart },
		"refusal": func(c *change.Change) { c.IsRefused = true },
	} {
		c := withFields(field("data.a", "1", "2", at("a.yaml", 1)))
		other := withFields(c.Changes[0].Fields[0]).Changes[0]
		vary(&other)
		c.Changes = append(c.Changes, other)
		if text := write(t, c, "text"); strings.Count(text, "~ ") != 2 {
			t.Errorf("another %s:\n%s", what, text)
		}
	}
}

func TestARefusedUpdateIsNotFolded(t *testing.T) {
	c := withFields(change.Field{Path: "spec.selector.chart", Old: "1", New: "2", FollowsVersion: true})
	wantNotIn(t, write(t, c, "text"), "ConfigMap")
	c.Changes[0].IsRefused = true
	wantIn(t, write(t, c, "text"), "ConfigMap shop/web", "the update is refused", "spec.selector.chart")
}

func TestTargetsHaveShortNamesThatTellThemApart(t *testing.T) {
	for want, names := range map[string][2]change.TargetName{
		"apps (prod)": {{Short: "apps", Origin: "clusters/prod/flux-system"}, {Short: "apps", Origin: "clusters/dev/flux-system"}},
		"web":         {{Short: "web", Origin: "cluster"}, {Short: "db", Origin: "other"}},
		"prod":        {{Short: "prod", Origin: "argo/prod.yaml"}, {Short: "prod", Origin: "argo/dev.yaml"}},
		"its label":   {{Short: "web", Origin: "cluster"}, {Short: "web", Origin: "cluster"}},
	} {
		c := comparisonOf(object(change.Added, "Service", "web", "its label"))
		c.Names["its label"], c.Names["another"] = names[0], names[1]
		wantIn(t, write(t, c, "text"), "+ Service shop/web in "+want+"\n")
	}
}

func TestNoChangeIsClaimedOnlyIfAllWasCompared(t *testing.T) {
	c := comparisonOf()
	c.Targets = []string{"dev", "prod"}
	if text := write(t, c, "text"); text != "No change in 2 targets since HEAD.\n" {
		t.Error(text)
	}
	failed, skipped := *c, *c
	failed.Findings = []finding.Finding{newFinding(rule.Error, "prod/kustomization.yaml", "it does not build")}
	failed.Unchecked = []finding.Unchecked{{File: "prod/kustomization.yaml", Reason: finding.NotRendered, Message: "prod: it fails"}}
	skipped.Unchecked = []finding.Unchecked{{File: "prod", Reason: finding.NotCompared, Message: "its chart is remote"}}
	for _, format := range []string{"text", "markdown"} {
		wantNotIn(t, write(t, &failed, format)+write(t, &skipped, format), "No change")
		wantIn(t, write(t, &skipped, format), "Not all could be compared", "its chart is remote")
	}
}

func TestOnlyTheTextHasColour(t *testing.T) {
	c := mixedChange()
	c.Color = true
	for _, format := range report.ComparisonFormats {
		if hasColour := strings.Contains(write(t, c, format), "\x1b["); hasColour != (format == "text") {
			t.Errorf("%s has colour: %t", format, hasColour)
		}
	}
}

func TestAnnotationsComeBeforeTheText(t *testing.T) {
	const annotation = "::error file=base/db.yaml,line=7,endLine=7,col=3,endColumn=3,title=immutable::spec.serviceName cannot be changed (base/db.yaml:7)\n"
	c := mixedChange()
	if got := write(t, c, "github"); got != annotation+write(t, c, "text") {
		t.Error(got)
	}
}

func TestJSONHasAllAndIsKnownAsAReport(t *testing.T) {
	wantNotIn(t, write(t, comparisonOf(change.Change{}), "json"), "null")
	if !report.IsReport([]byte(write(t, comparisonOf(), "json"))) {
		t.Error("an empty one is not known")
	}
	if count := strings.Count(write(t, chartUpgrade(), "json"), `"followsVersion": true`); count != 120 {
		t.Errorf("it has %d of the labels", count)
	}
}
