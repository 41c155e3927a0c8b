package helmfile

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Release is one in one environment, or a state file that cannot be read there.
type Release struct {
	*render.Target
	// Helmfile is the path of what is run, without its extensions. With Environment and KubeContext, it tells the cluster.
	Helmfile, Environment, KubeContext string
	// IsUninstalled is set where helmfile is told to remove it. The target then has only a kind and a name.
	IsUninstalled bool
}

// caution is why a failure of a helmfile may be none in real use.
type caution struct {
	// ofValues is set where it may be run with more values than it has alone.
	ofValues string
	// mayBeUnused is set for an environment beside others: a default that nothing defines, or one with an anchor that those share.
	mayBeUnused bool
	// isAmongOld is set where other files show that helmfile 0.x is in use.
	isAmongOld bool
	// mayBeNoState is set where only its folder is named after helmfile, and it gives no release.
	mayBeNoState bool
	// templates has the paths of all in the repository, any of which may test a value.
	templates []string
}

const mayBeUnused = "its environment may not be meant to be deployed: "

// excuse gives the failure of a state or a release as it counts.
func (c caution) excuse(failure render.Failure) *render.Failure {
	switch {
	case failure.Cause != render.Unavailable && c.mayBeNoState:
		failure.Cause, failure.Message = render.Unavailable, "it may be no state file, and as one it fails: "+failure.Message
	case failure.Cause == render.Refused && c.ofValues != "":
		failure.Cause, failure.Message = render.Unavailable, c.ofValues+", and alone it fails: "+failure.Message
	case failure.Cause == render.Refused && c.mayBeUnused:
		failure.Cause, failure.Message = render.Unavailable, mayBeUnused+failure.Message
	case failure.Cause == render.Broken && c.isAmongOld:
		failure.Cause, failure.Message = render.Unavailable, "other files are for helmfile 0.x, and a later one fails: "+failure.Message
	}
	return &failure
}

func (r *release) name() string {
	if r.spec == nil || execute.IsUnknown(r.data.Release.Name) {
		return ""
	}
	return r.data.Release.Name
}

func (d *deployment) kind() string { return "release in " + d.environment }

// target plans the release with a number.
func (d *deployment) target(number int, c caution, nameOf func(path string) string) *render.Target {
	r := d.releases[number]
	t := &render.Target{
		ID:    render.ID{Kind: d.kind(), Namespace: r.job.Namespace, Name: r.name()},
		Label: nameOf(r.state.file.Path), At: r.at, Basis: render.Declared,
		Deployer: deployer.Deployer{Tool: deployer.Helmfile, Method: deployer.Release, Namespace: r.job.Namespace},
	}
	t.Deployer.AddsValues = len(r.layers) > 1 || r.job.Parameters != nil || r.gap != ""
	t.Deployer.Replaces = extended(r.state.spec.get("helmDefaults"), r.spec).get("force").isTrue()
	if r.name() != "" {
		t.Label = syntax.Clip(r.name(), 100) + " of " + t.Label
	}
	if d.environment != defaultEnvironment {
		t.Label += " in " + d.environment
	}
	if r.spec != nil && r.at.File.Path == r.state.file.Path {
		t.OwnParts = ownParts(r.Files, r.at)
	}
	for path := range r.files {
		t.Sources.Add(path)
	}
	if t.Sources.HasRemote = r.job.Remote != nil; r.job.Path != "" {
		t.Sources.Charts = helm.Folders(r.Files, r.job.Path)
	}

	t.Build = func(s *render.Session, _ []render.Value) (*render.Output, error) {
		now, err := deploymentOf(s.Outputs, d.command)
		switch {
		case err != nil:
			return nil, err
		case now != d && now.outlined() != d.outlined():
			return leave(t.At, "the helmfile no longer has the same releases").Output(), nil
		}
		return now.releases[number].render(s, t.Sources.Charts, c)
	}
	return t
}

func (r *release) render(s *render.Session, charts []string, c caution) (output *render.Output, err error) {
	r.complete()
	if r.failure != nil {
		output = c.excuse(*r.failure).Output()
		if name := r.state.env.name; output.Failure.Cause == render.Refused && name != defaultEnvironment {
			output.Failure.Message += " (in the environment " + rule.Shorten(name) + ")"
		}
	} else if output, err = r.renderChart(s, charts, c); err != nil {
		return nil, err
	}
	for path, how := range r.files {
		if how >= asValues || how == included && !r.holdsObjects(path) {
			output.Covers = append(output.Covers, path)
		}
	}
	return output, nil
}

func (r *release) holdsObjects(path string) bool {
	file, err := r.Files.Read(path)
	return err == nil && strings.Contains(file.Text, "apiVersion")
}

func (r *release) renderChart(s *render.Session, charts []string, c caution) (*render.Output, error) {
	output, err := r.job.Render(s)
	if err != nil {
		return nil, err
	}
	if output.Tracer != nil {
		own := tracer{output.Tracer, r}
		output.Tracer, output.Stages = own, append(output.Stages, switches{own, c.templates})
	}
	switch f := output.Failure; {
	case r.gap != "" || c.ofValues != "":
		r.leaveGap(output, charts, c)
	case f == nil || !slices.Contains([]render.Cause{render.Refused, render.Undeclared, render.Ungiven}, f.Cause):
	case c.mayBeUnused:
		f.Cause, f.Message = render.Unavailable, mayBeUnused+f.Message
	case r.lacksFile && f.Cause == render.Ungiven:
		f.Cause, f.Message = render.Unavailable, "a values file that it may lack is missing, and without that: "+f.Message
	}
	return output, nil
}
