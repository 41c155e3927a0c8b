package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/history"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
)

// company is plain files that are deployed together: by a target, or else as their folder.
type company struct {
	// folder is the target, or nil.
	folder  *render.Target
	members []*input
	index   *across.Index
}

// relate holds the objects of plain files against the others of their company, and against their earlier selves.
func (r *round) relate() {
	companies := r.companies()
	parallel.Each(companies, func(c **company) { r.addNeighbours(*c) })
	noteLimits(companies)
	joined := map[*input][]*company{}
	for _, c := range companies {
		for _, in := range c.members {
			mayBeUpdate := r.history != nil && (in.result.Fixed > 0 || r.history.MayKnow(in.Abs))
			if mayBeUpdate || c.folder != nil || c.index.HasComplaint(&in.reduced) {
				joined[in] = append(joined[in], c)
			}
		}
	}
	parallel.Each(slices.Collect(maps.Keys(joined)), func(in **input) { (*in).err = r.judgeInCompany(*in, joined[*in]) })
}

// noteLimits names an input with too many objects once, though it may be only a neighbour, or in several companies.
func noteLimits(companies []*company) {
	isNoted := map[string]bool{}
	for _, c := range companies {
		for _, name := range c.index.TooLarge {
			if result := &c.members[0].result; !isNoted[name] {
				result.Unchecked = append(result.Unchecked, finding.TooManyObjects(name, across.MaxObjects))
			}
			isNoted[name] = true
		}
	}
}

// companies lets a pipe stand alone, and a file that is there to be copied.
func (r *round) companies() (companies []*company) {
	type place struct {
		folder *render.Target
		path   string
	}
	byPlace := map[place]*company{}
	join := func(in *input, at place) {
		if byPlace[at] == nil {
			byPlace[at] = &company{folder: at.folder}
			companies = append(companies, byPlace[at])
		}
		byPlace[at].members = append(byPlace[at].members, in)
	}
	for _, in := range r.inputs {
		switch {
		case !in.isPlain():
		case in.role.Folders != nil:
			for _, folder := range in.role.Folders {
				join(in, place{folder: folder})
			}
		case in.StandsAlone():
			join(in, place{path: in.Abs})
		default:
			join(in, place{path: inventory.Dir(in.Abs)})
		}
	}
	return companies
}

func (in *input) isPlain() bool {
	isJudgedAlone := in.err == nil && !in.isCovered && !in.IsExcluded && in.role.Basis != render.Spare
	return isJudgedAlone && in.about.Form == rule.Object && in.result.Documents > 0
}

// maxNeighbours is the most files that an editor reads at each keystroke.
const maxNeighbours = 200

// addNeighbours indexes a company with the files that are not named, so that naming one gives what naming all does.
func (r *round) addNeighbours(c *company) {
	files := r.neighboursOf(c)
	if r.Editor != nil && len(files) > maxNeighbours {
		files = nil
	}
	neighbours := make([]input, len(files))
	for i, file := range files {
		neighbours[i] = *newInput(file)
	}
	parallel.Each(neighbours, r.reduce)
	all := slices.Clone(c.members)
	for i := range neighbours {
		if in := &neighbours[i]; in.isPlain() && (c.folder != nil || in.role.Folders == nil && !in.StandsAlone()) {
			all = append(all, in)
		}
	}

	slices.SortFunc(all, func(a, b *input) int { return strings.Compare(a.Abs, b.Abs) })
	sources := make([]*across.Source, len(all))
	for i, in := range all {
		sources[i] = &in.reduced
	}
	scope := across.Folder
	if c.folder != nil {
		scope = across.Target
	}
	c.index = across.NewIndex(scope, sources)
}

func (r *round) neighboursOf(c *company) (files []*inventory.File) {
	switch {
	case c.folder != nil:
		for path := range c.folder.Sources.Files {
			files = append(files, r.plan.Inventory.File(path))
		}
	case !c.members[0].StandsAlone():
		files = r.plan.Inventory.In(inventory.Dir(c.members[0].Abs))
	}
	return slices.DeleteFunc(files, func(file *inventory.File) bool {
		return file == nil || file.IsPipe() || r.isInput(file)
	})
}

func (r *round) isInput(file *inventory.File) bool {
	if r.sameToday == nil {
		return file.IsNamed
	}
	return r.inputAt(file.Abs) != nil
}

// reduce judges a neighbour only for its objects.
func (r *round) reduce(in *input) {
	in.about.Name = r.inventory.Name(in.Abs)
	in.err = cmp.Or(in.Err, r.takeRole(in))
	if in.err != nil || in.role.Basis == render.Spare || in.about.Form != rule.Object || in.about.Unclaimed {
		return
	}
	if r.sameToday != nil && r.sameToday(in.Abs) != nil {
		same := r.sameToday(in.Abs)
		in.reduced, in.result.Documents = same.reduced, same.result.Documents
		return
	}
	content, err := r.open(in)
	if err != nil {
		return
	}
	defer content.Close()
	in.err = r.check(in, content)
	if r.isOldPatch(in) {
		in.role.Basis = render.Spare
	}
}

// judgeInCompany replaces an input's findings with those in any of its companies.
func (r *round) judgeInCompany(in *input, companies []*company) error {
	var all finding.Result
	for i, c := range companies {
		result, err := r.judgeAgain(in, c, i == 0)
		if err == nil && r.turnsOutToFeed(in, result) {
			result, err = r.judgeAgain(in, c, i == 0)
		}
		if err != nil {
			return err
		}
		in.result.HasTimedOut = in.result.HasTimedOut || result.HasTimedOut
		all.Add(finding.Result{Silenced: result.Silenced})
		all.Unlisted = cmp.Or(all.Unlisted, result.Unlisted)
		all.Findings = mergeFindings(all.Findings, result.Findings, c.folder)
	}
	finding.Sort(all.Findings)
	in.result.Silenced = all.Silenced
	in.result.Findings, in.result.Unlisted = all.Findings, all.Unlisted
	return nil
}

// turnsOutToFeed asks the targets about an input that has its first findings in a company, since guard has passed it over.
func (r *round) turnsOutToFeed(in *input, result finding.Result) bool {
	if len(result.Findings) == 0 || len(in.result.Findings) > 0 || in.about.FeedsSecret || !r.mayFeedTarget(in) {
		return false
	}
	in.about.FeedsSecret = r.targets.FeedsSecret(in.Abs)
	return in.about.FeedsSecret
}

// judgeAgain makes the same repairs in memory, so that the places are right. The first company is that which the input was judged in.
func (r *round) judgeAgain(in *input, c *company, isFirst bool) (finding.Result, error) {
	e, err := r.engineFor(in, c.folder)
	if err != nil {
		return finding.Result{}, err
	}
	if r.history != nil {
		e.History = r.history.OfFile(history.File{Path: in.Abs, Engine: e, Folder: c.folder, IsRepaired: in.result.Fixed > 0})
	}
	e.Fix = in.isRepaired
	about := in.aboutFor(e)
	if isFirst && e.History == nil {
		if !c.index.HasComplaint(&in.reduced) {
			return in.result, nil
		}
		about.IsSettled = in.reduced.Settled(c.index)
	}
	content, err := r.open(in)
	if err != nil {
		return finding.Result{}, err
	}
	defer content.Close()
	return e.With(c.index.Pass(&in.reduced)).Run(about, content.Reader(), nil)
}

// mergeFindings adds those in one more company, and names its target in each.
func mergeFindings(known, more []finding.Finding, folder *render.Target) []finding.Finding {
	if folder == nil {
		return more
	}
	type identity struct {
		offset        int
		rule, message string
	}
	at := map[identity]int{}
	for i, f := range known {
		at[identity{f.Start.Offset, f.Rule, f.Message}] = i
	}
	for _, f := range more {
		i, isKnown := at[identity{f.Start.Offset, f.Rule, f.Message}]
		if !isKnown {
			i, known = len(known), append(known, f)
		}
		known[i].Targets = append(known[i].Targets, folder.Label)
	}
	return known
}
