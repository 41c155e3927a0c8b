package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
)

const (
	failOnError   = "error"
	failOnWarning = "warning"
	failNever     = "never"
)

// The help for the flags that several commands have.
const (
	kubeVersionHelp = "Kubernetes `VERSION` to check against, such as 1.34 (default: the newest known)"
	disableHelp     = "switch off a `RULE`, and its fixes"
	unsafeHelp      = "also make the fixes that are likely guesses"
)

// job is what the commands that read manifests have in common.
type job struct {
	// options has the flags that go to the project as they are.
	options project.Options

	diff, useCluster, noCache bool
	consumer, stdinName       string
	featureGates              []string
	cluster                   cluster.Flags

	format, failOn, reportFile string
	maxFindings                int
	verbose                    bool
	coverage                   coverage
}

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New("use " + rule.OneOf(c.words))
	}
	*c.value = word
	return nil
}

// sources is the value of --source.
type sources struct{ all *[]render.Source }

func (sources) String() string { return "" }
func (sources) Type() string   { return "stringArray" }

func (s sources) Set(pair string) error {
	url, dir, _ := strings.Cut(pair, "=")
	if url == "" || dir == "" {
		return errors.New("it takes URL=DIR")
	}
	abs, err := filepath.Abs(dir)
	*s.all = append(*s.all, render.Source{URL: url, Dir: abs})
	return err
}

// assignments is the value of --set, or of one of its kin.
type assignments struct {
	flag helmflag.Flag
	all  *[]helmflag.Assignment
}

func (assignments) String() string { return "" }
func (assignments) Type() string   { return "stringArray" }

// Set leaves the check for later, since an error here would be printed with the value.
func (a assignments) Set(text string) error {
	*a.all = append(*a.all, helmflag.Assignment{Flag: a.flag, Text: text})
	helmflag.Sort(*a.all)
	return nil
}

func addChoice(cmd *cobra.Command, value *string, name, shorthand, usage string, words ...string) {
	cmd.Flags().VarP(choice{value, words}, name, shorthand, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag was just added
}

// register adds the flags of the commands that judge files or a stream.
func (j *job) register(cmd *cobra.Command, failOn string) {
	j.registerPlanning(cmd)
	j.registerJudging(cmd, failOn, report.Formats)
	flags := cmd.Flags()
	flags.StringVar(&j.stdinName, "stdin-filename", "", "judge stdin as the file at `PATH`")
}

func (j *job) registerPlanning(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&j.options.KubeVersion, "kube-version", "", kubeVersionHelp)
	flags.StringArrayVar(&j.options.CRDs, "crds", nil, "file or folder `PATH` with CRDs; those among the inputs are used anyway")
	flags.StringArrayVar(&j.options.Excluded, "exclude", nil, "leave out the paths that match a `GLOB`")
	flags.StringVar(&j.options.Config, "config", "", "settings `FILE` (default: the nearest .kubetrue.yaml)")
	flags.BoolVar(&j.noCache, "no-cache", false, "neither use nor keep the results of other runs")
}

func (j *job) registerJudging(cmd *cobra.Command, failOn string, formats []string) {
	flags := cmd.Flags()
	j.format, j.failOn = "text", failOn
	addChoice(cmd, &j.format, "output", "o", "format of the report", formats...)
	addChoice(cmd, &j.failOn, "fail-on", "", "what makes the exit status 1", failOnError, failOnWarning, failNever)
	j.coverage.register(cmd, "exit with 1 if anything but a spare or another tool's file went unchecked, or nothing was checked")
	flags.BoolVarP(&j.verbose, "verbose", "v", false, "list what went unchecked, and the targets")
	flags.StringVar(&j.reportFile, "report", "", "write the report to a `FILE`")
	flags.IntVar(&j.maxFindings, "max-findings", 200, "show at most `N` findings as text or annotations; 0 shows all")
	flags.StringSliceVar(&j.options.Disabled, "disable", nil, disableHelp)
	flags.StringSliceVar(&j.featureGates, "feature-gates", nil, "the cluster's feature gates, as `NAME=BOOL` pairs, where they are not the default")
	flags.StringArrayVar(&j.options.SchemaLocations, "schema-location", nil, "folder or URL `TEMPLATE` of JSON Schemas, as for kubeconform")
	flags.BoolVar(&j.options.RequireSchemas, "require-schemas", false, "make an error of a kind without a schema")
	flags.StringVar(&j.consumer, "for", "", "also what a `CONSUMER` needs: terraform, or terraform@PROVIDER_VERSION")
	flags.BoolVar(&j.useCluster, "cluster", false, "take the version, the CRDs and the objects that are updated from the kubeconfig's cluster")
	j.cluster.Register(flags)
}

func (j *job) registerRendering(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&j.options.Values, "values", "f", nil, "render the charts with the values in `FILE`, as Helm does")
	flags.Var(assignments{helmflag.Set, &j.options.Set}, "set", "render the charts with `KEY=VALUE`, as Helm does")
	flags.Var(assignments{helmflag.SetString, &j.options.Set}, "set-string", "the same, for a `KEY=VALUE` whose value stays a string")
	flags.Var(assignments{helmflag.SetJSON, &j.options.Set}, "set-json", "the same, for a `KEY=JSON`")
	flags.BoolVar(&j.options.Online, "online", os.Getenv("KUBETRUE_ONLINE") == "1", "download remote charts, bases and missing schemas; also KUBETRUE_ONLINE=1")
	flags.Var(sources{&j.options.Sources}, "source", "take another git repository from a local checkout, as `URL=DIR`")
}

// registerChecking adds what check and fix have beyond post-render.
func (j *job) registerChecking(cmd *cobra.Command) {
	j.registerRendering(cmd)
	flags := cmd.Flags()
	flags.BoolFunc("explore", "also check the branches of charts that their values skip", func(word string) error {
		explores, err := strconv.ParseBool(word)
		j.options.Explore = &explores
		return err
	})
	flags.StringVar(&j.options.Since, "since", "", "also report what an update may not change, against the commit `GIT-REF`")
	flags.BoolVar(&j.options.NoRender, "no-render", false, "judge each file alone")
	flags.BoolVar(&j.options.IsFromHook, "hook", false, "the files are those that have changed, so test data among them stays spare")
}

func (j *job) registerUnsafe(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&j.options.Unsafe, "unsafe", false, unsafeHelp)
}

func (j *job) checkFlags() error {
	for _, name := range j.options.Disabled {
		if _, err := findRule(name); err != nil {
			return err
		}
	}
	for _, pattern := range j.options.Excluded {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("--exclude %q is no valid pattern", pattern)
		}
	}
	for _, assignment := range j.options.Set {
		if err := assignment.Check(); err != nil {
			return err
		}
	}
	for _, source := range j.options.Sources {
		if info, err := os.Stat(source.Dir); err != nil || !info.IsDir() {
			return fmt.Errorf("--source: %s is no folder", source.Dir)
		}
	}
	if explores := j.options.Explore; explores != nil && *explores && j.options.NoRender {
		return errors.New("--explore is for rendering, which --no-render switches off")
	}
	if j.maxFindings < 0 {
		return errors.New("--max-findings must not be negative")
	}
	return nil
}
