package consumers_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/test/tools"
)

// runner plays GitHub's for the action, with its cache. Each job starts with an empty temporary folder.
type runner struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }

	temp, store string
	env         []string
	// keys has those of the cache, the oldest first. Each names an archive in the store.
	keys []string
}

type actionStep struct {
	ID, If, Uses, Run string
	Env, With         map[string]string
}

// expressions has what the runner puts in place of each ${{ }}.
type expressions map[string]string

// actionOutcome has the output and the status of the last script that has printed or failed.
type actionOutcome struct {
	tools.Outcome
	summary string
	values  expressions
	// saved has the keys that it has added to the cache.
	saved []string
}

func newRunner(t *testing.T, root string) *runner {
	r := &runner{temp: t.TempDir(), store: t.TempDir()}
	if err := yaml.Unmarshal([]byte(tools.Read(t, root, "action.yml")), r); err != nil {
		t.Fatal(err)
	}
	work := tools.Write(t, t.TempDir(), "go.work", "go 1.26.0\n")
	r.env = []string{
		"GITHUB_ACTION_PATH=" + root, "RUNNER_TEMP=" + r.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GOWORK=" + work, "GOENV=" + goSettings(t),
	}
	return r
}

// goSettings gives a copy of the user's, with the flags of this run. The step drops those of the environment, and would compile all again.
func goSettings(t *testing.T) (path string) {
	setting := func(name string) string { return strings.TrimSpace(tools.Must(t, exec.Command("go", "env", name))) }
	own, _ := os.ReadFile(setting("GOENV")) // most users have none
	return tools.Write(t, t.TempDir(), "env", string(own)+"\nGOFLAGS="+setting("GOFLAGS")+"\n")
}

// run is one job, with some more variables in its environment.
func (r *runner) run(t *testing.T, dir string, given expressions, env ...string) actionOutcome {
	tools.Must(t, exec.Command("find", r.temp, "-mindepth", "1", "-delete"))
	job := actionOutcome{values: expressions{"runner.temp": r.temp}}
	for name, input := range r.Inputs {
		job.values["inputs."+name] = input.Default
	}
	maps.Copy(job.values, given)
	summary, known := tools.Write(t, t.TempDir(), "summary", ""), len(r.keys)
	for _, step := range r.Runs.Steps {
		switch {
		case !job.values.allow(t, step.If, job.Status != 0):
		case step.Uses == "actions/cache/restore@v4":
			r.restore(t, step, job.values)
		case step.Uses == "actions/cache/save@v4":
			r.save(t, step, job.values)
		case step.Uses != "":
			t.Fatal("the runner does not know", step.Uses)
		default:
			outcome := r.script(t, dir, step, job.values, append(env, "GITHUB_STEP_SUMMARY="+summary))
			if outcome != (tools.Outcome{}) {
				job.Outcome = outcome
			}
		}
	}
	job.summary, job.saved = tools.Read(t, summary), r.keys[known:]
	return job
}

func (r *runner) script(t *testing.T, dir string, step actionStep, values expressions, env []string) tools.Outcome {
	outputs := tools.Write(t, t.TempDir(), "outputs", "")
	env = slices.Concat(r.env, env, []string{"GITHUB_OUTPUT=" + outputs})
	for name, text := range step.Env {
		env = append(env, name+"="+values.fill(text))
	}
	outcome := tools.Exec(t, in(dir, tools.Command(env, "bash", "-eo", "pipefail", "-c", step.Run)))
	for line := range strings.Lines(tools.Read(t, outputs)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values.set(step, name, value)
	}
	return outcome
}

// restore takes the very key, or else the newest that starts with a restore key. tar keeps the times, as it does for GitHub.
func (r *runner) restore(t *testing.T, step actionStep, values expressions) {
	key, start := values.fill(step.With["key"]), values.fill(step.With["restore-keys"])
	for _, kept := range slices.Backward(r.keys) {
		if kept == key {
			values.set(step, "cache-hit", "true")
		} else if start == "" || !strings.HasPrefix(kept, start) {
			continue
		}
		values.set(step, "cache-matched-key", kept)
		tools.Must(t, exec.Command("tar", "-xPf", filepath.Join(r.store, kept)))
		return
	}
}

// save never replaces an entry.
func (r *runner) save(t *testing.T, step actionStep, values expressions) {
	key := values.fill(step.With["key"])
	if slices.Contains(r.keys, key) {
		t.Errorf("%s is in the cache already", key)
	}
	tools.Must(t, exec.Command("tar", "-cPf", filepath.Join(r.store, key), values.fill(step.With["path"])))
	r.keys = append(r.keys, key)
}

func (e expressions) set(step actionStep, output, value string) {
	e["steps."+step.ID+".outputs."+output] = value
}

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

func (e expressions) fill(text string) string {
	return expression.ReplaceAllStringFunc(text, func(name string) string { return e[strings.Trim(name, "${} ")] })
}

// allow knows the conditions that are comparisons, joined by &&.
func (e expressions) allow(t *testing.T, condition string, hasFailed bool) bool {
	condition, runsAnyway := strings.CutPrefix(strings.Trim(condition, "${} "), "!cancelled() && ")
	isAllowed := runsAnyway || !hasFailed
	value := func(word string) string {
		if strings.HasPrefix(word, "'") {
			return strings.Trim(word, "'")
		}
		return e[word]
	}
	for comparison := range strings.SplitSeq(condition, " && ") {
		switch words := strings.Fields(comparison); {
		case len(words) == 3 && (words[1] == "==" || words[1] == "!="):
			isEqual := value(words[0]) == value(words[2])
			isAllowed = isAllowed && isEqual == (words[1] == "==")
		case len(words) > 0:
			t.Fatal("the runner does not know", comparison)
		}
	}
	return isAllowed
}
