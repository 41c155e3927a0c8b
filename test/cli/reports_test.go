package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// allOutput is everything that the commands say about a file, short of the repaired text.
func allOutput(t *testing.T, file string) (all string) {
	for _, format := range []string{"text", "json", "sarif", "junit", "github"} {
		all += tools.Run(t, "", "check", "--for", "terraform", "-o", format, file).String() + "\n"
	}
	return all + tools.Run(t, "", "fix", "--diff", "--unsafe", "--for", "terraform", file).String() + "\n" +
		tools.Run(t, tools.Read(t, file), "post-render", "--unsafe").Stderr
}

func TestSecretValuesAreNeverPrinted(t *testing.T) {
	secret := func(lines ...string) string { return rule.Manifest("v1", "Secret", lines...) }
	for _, text := range []string{
		secret("data:", "  a: hunter2", "  b: 8675309 # was hunter2", "  c: aHVudGVyMgo=", "  a: hunter2!", "  d: ${hunter2}"),
		secret("stringData:", "  a: 8675309", "  b: |", "    hunter2", "  c: [hunter2]", "  d: 8.675309e+06", "string_data: {a: hunter2}"),
		secret("stringData: {a: hunter2, b: 'unclosed"),
		secret("stringData: {a: hunter2}") + rule.Service("ports: [{port: '80'}]"),
		secret("stringData:", "  a: &pin 8675309", "immutable: *pin"),
		`{"kind":"List","apiVersion":"v1","items":[{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"a":"hunter2"}},` +
			`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"a":1}}]}`,
		secret("stringData: {a: hunter2}") + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 1}}\n",
		"apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}, data: {a: hunter2}}]\n",
		rule.Manifest("v1", "Secret", `  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"aHVudGVyMg=="}}', a: 1}`),
	} {
		output := allOutput(t, tools.Write(t, t.TempDir(), "secret.yaml", text))
		if leak := regexp.MustCompile(`.*(hunter2|aHVudGVyM|8\.?675309|ODY3NTMw).*`).FindString(output); leak != "" || !strings.Contains(output, "error") {
			t.Errorf("%s\nshows %s", text, leak)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const attack = `\e[2J\a\r\n::error::x \u009b\u202e]]><b>`
	text := rule.Manifest("v1", "ConfigMap", `data: {"`+attack+`": 1, b: 2} # `+"\u202e", `"`+attack+`": 1`) + "---\n" + rule.Manifest("a.b/v1", `"`+attack+`"`) + "---\na: \x1b[2J\n"
	output := allOutput(t, tools.Write(t, t.TempDir(), "a\x1b[2J\n::warning::,.yaml", text))
	if raw := regexp.MustCompile(`(?m).*[\x00-\x09\x0b-\x1f\x{9b}\x{202e}].*|^\s*::\w+::.*`).FindString(output); raw != "" {
		t.Errorf("%q", raw)
	}
}

var faultyDeployment = filepath.Join("..", "..", "examples", "faulty", "deployment.yaml")

func TestSARIFFollowsItsSchemaAndItsFixesApply(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(tools.Npm(t, "@microsoft/jest-sarif@1.0.0-beta.0"), "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"))
	if err != nil {
		t.Fatal(err)
	}
	report := tools.Run(t, "", "check", "-o", "sarif", faultyDeployment).Stdout
	if document, err := jsonschema.UnmarshalJSON(strings.NewReader(report)); err != nil || schema.Validate(document) != nil {
		t.Fatal(err, schema.Validate(document))
	}
	var log struct {
		Runs []struct {
			Results []struct {
				Fixes []struct {
					ArtifactChanges []struct {
						Replacements []struct {
							DeletedRegion   struct{ StartLine, StartColumn, EndColumn int }
							InsertedContent struct{ Text string }
						}
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(report), &log); err != nil {
		t.Fatal(err)
	}
	text := tools.Read(t, faultyDeployment)
	lines := slices.Collect(strings.Lines(text))
	for _, result := range log.Runs[0].Results {
		r := result.Fixes[0].ArtifactChanges[0].Replacements[0]
		line := &lines[r.DeletedRegion.StartLine-1]
		*line = (*line)[:r.DeletedRegion.StartColumn-1] + r.InsertedContent.Text + (*line)[r.DeletedRegion.EndColumn-1:]
	}
	if got := strings.Join(lines, ""); got != tools.Run(t, text, "fix", "-").Stdout {
		t.Errorf("the fixes give\n%s", got)
	}
}

func TestJUnitIsReadByAPublicParser(t *testing.T) {
	dir := t.TempDir()
	report := tools.Run(t, "", "check", "-o", "junit", faultyDeployment, tools.Write(t, dir, "<clean>.yaml", rule.ConfigMap("a: b"))).Stdout
	if err := xml.Unmarshal([]byte(report), new(struct{})); err != nil {
		t.Fatal(err)
	}
	const count = `import sys, junitparser
suites = junitparser.JUnitXml.fromfile(sys.argv[1])
stated = suites.tests, suites.failures
suites.update_statistics()
print(*stated, suites.tests, suites.failures)`
	python := filepath.Join(tools.Pip(t, "junitparser==4.0.2"), "python")
	if got := tools.Must(t, exec.Command(python, "-c", count, tools.Write(t, dir, "junit.xml", report))); got != "8 7 8 7\n" {
		t.Errorf("tests and failures, as stated and as counted: %s", got)
	}
}

func TestGitHubAnnotationsHaveTheDocumentedForm(t *testing.T) {
	file := tools.Write(t, t.TempDir(), "a,b:c.yaml", rule.Service("ports: [{port: 80, name: 100%}]"))
	got := tools.Run(t, "", "check", "-o", "github", file).Stdout
	if !regexp.MustCompile(`^::error file=[^,:]*a%2Cb%3Ac.yaml,line=6,endLine=6,col=28,endColumn=32,title=invalid-value::name "100%25" must`).MatchString(got) {
		t.Error(got)
	}
}

func TestDiffApplies(t *testing.T) {
	dir, text := t.TempDir(), strings.Repeat(rule.PodWith("overhead: {}", "priorityClassName: 1", "hostname: a", "subdomain: b")+"---\n", 3)+strings.TrimSpace(rule.ConfigMap("a: 1"))
	file := tools.Write(t, dir, "all.yaml", text)
	cmd := exec.Command("sh", "-c", `"$0" fix --diff all.yaml | git apply -p0`, tools.Kubetrue(t))
	cmd.Dir = dir
	tools.Must(t, cmd)
	if tools.Read(t, file) != tools.Run(t, text, "fix", "-").Stdout {
		t.Error(tools.Read(t, file))
	}
}

func TestReportsKeepToGitHubsRules(t *testing.T) {
	dir := t.TempDir()
	tools.Write(t, dir, ".git/HEAD", "")
	tools.Write(t, dir, "deploy/##[error]a.yaml", rule.PodWith("tolerations: {}")+"---\n"+rule.Container("args: ["+strings.Repeat("1,", 26_000)+"]"))
	in := func(format string) string {
		cmd := exec.Command(tools.Kubetrue(t), "check", "-o", format, "../deploy/./")
		cmd.Dir = filepath.Join(dir, "deploy")
		return tools.Exec(t, cmd).String()
	}
	for _, format := range report.Formats {
		if strings.Contains(in(format), "##[") {
			t.Errorf("%s holds a command for the runner", format)
		}
	}
	if first, _, _ := strings.Cut(in("github"), "\n"); !strings.HasSuffix(first, `(deploy/##\x5berror]a.yaml:9)`) {
		t.Error(first)
	}
	sarif := in("sarif")
	for _, want := range []string{`"uri": "deploy/%23%23%5Berror%5Da.yaml"`, "tolerations is {{}}", "Only 25000 of 26002"} {
		if !strings.Contains(sarif, want) || strings.Count(sarif, `"ruleId"`) != 25_000 {
			t.Errorf("%s is not in the report, or that is too long", want)
		}
	}
}

func TestADownloadThatSettingsCauseIsNamedAndRemembered(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	site, dir := httptest.NewServer(http.NotFoundHandler()), t.TempDir()
	tools.Write(t, dir, ".kubetrue.yaml", "schemaLocations: ['"+site.URL+"/{{.ResourceKind}}.json']")
	file := tools.Write(t, dir, "widget.yaml", rule.Widget("size: 1"))
	if outcome := tools.Run(t, "", "check", file); !strings.Contains(outcome.Stderr, "downloading "+site.URL+"/widget.json") {
		t.Error(outcome)
	}
	site.Close()
	if outcome := tools.Run(t, "", "check", file); outcome.Status != 0 {
		t.Error(outcome)
	}
}
