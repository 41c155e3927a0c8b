package across

import "slices"

const (
	// MaxObjects keeps the memory for a stream from growing with its length.
	MaxObjects = 20_000
	// maxCandidates keeps the work linear in the count of objects. More candidates give no clear answer anyway.
	maxCandidates = 100
)

// Source is the objects of one file, or of one rendered document.
type Source struct {
	Name    string
	Objects []Object
	// IsPartial is set past MaxObjects.
	IsPartial bool
}

// Add appends objects. Past MaxObjects, the source forgets them all.
func (s *Source) Add(objects []Object) {
	switch {
	case s.IsPartial || len(s.Objects)+len(objects) > MaxObjects:
		s.Objects, s.IsPartial = nil, true
	case s.Objects == nil:
		s.Objects = slices.Clip(objects)
	case len(s.Objects)+len(objects) > cap(s.Objects):
		// append grows a long list by a quarter, which copies a stream's objects many times.
		s.Objects = append(slices.Grow(s.Objects, len(s.Objects)+len(objects)), objects...)
	default:
		s.Objects = append(s.Objects, objects...)
	}
}

// Scope is what the sources of an index are.
type Scope uint8

const (
	// Folder is plain files, which may be alternatives to each other.
	Folder Scope = iota
	// Target is what is deployed together.
	Target
)

// Index finds the objects of a scope by their names and labels. It is safe for concurrent use.
type Index struct {
	scope     Scope
	byAddress map[hash][]entry
	byLabel   map[hash][]entry
	// filled has the addresses of the Secrets that a controller writes into.
	filled map[hash]bool
	// accounts has the ServiceAccounts, and runsAs those that Pods name.
	accounts []entry
	runsAs   map[namespaced]bool
	// TooLarge has the names of the sources that are known only in part. The index is then empty, and so silent.
	TooLarge []string
}

type entry struct {
	*Object
	source *Source
}

// NewIndex takes all sources of a scope.
func NewIndex(scope Scope, sources []*Source) *Index {
	x := &Index{scope: scope, byAddress: make(map[hash][]entry, len(sources)), byLabel: map[hash][]entry{}, filled: map[hash]bool{}, runsAs: map[namespaced]bool{}}
	for _, source := range sources {
		if source.IsPartial {
			x.TooLarge = append(x.TooLarge, source.Name)
		}
	}
	if x.TooLarge != nil {
		return x
	}
	for _, source := range sources {
		for i := range source.Objects {
			e := entry{&source.Objects[i], source}
			note(x.byAddress, e.Address, e)
			x.noteAccount(e)
			if e.Fills != 0 {
				x.filled[e.Fills] = true
			}
			for _, label := range e.Labels {
				note(x.byLabel, label, e)
			}
		}
	}
	return x
}

func note(entries map[hash][]entry, key hash, e entry) {
	if known := entries[key]; key != 0 && len(known) <= maxCandidates {
		entries[key] = append(known, e)
	}
}

// HasComplaint reports whether the pass would find anything in a source.
func (x *Index) HasComplaint(source *Source) bool {
	for i := range source.Objects {
		if x.complains(&source.Objects[i], source) {
			return true
		}
	}
	return false
}

func (x *Index) complains(o *Object, source *Source) bool {
	isLacking := func(n need) bool { return x.lacks(o.Namespace, n) }
	return x.earlierCopy(o, source) != nil || slices.ContainsFunc(o.Needs, isLacking) || x.accountFaultOf(o) != (accountFault{})
}

// Settled tells the documents that were without a fault, and that an index has no complaint about. The index may be nil.
func (s *Source) Settled(x *Index) func(document string) bool {
	isDue := make(map[hash]bool, len(s.Objects))
	for i := range s.Objects {
		o := &s.Objects[i]
		isDue[o.Document] = isDue[o.Document] || o.IsFaulty || x != nil && x.complains(o, s)
	}
	return func(document string) bool {
		isDue, isKnown := isDue[hashOf(document)]
		return isKnown && !isDue
	}
}

// lacks reports whether there are objects that a need could mean, and none of them meets it.
func (x *Index) lacks(namespace string, n need) (isLacking bool) {
	for _, other := range x.candidates(n) {
		if !mayShare(namespace, other.Namespace) || !hasAll(other.Labels, n.Selector...) {
			continue
		}
		if other.IsOpen || x.filled[other.Address] || hasAll(other.Offers, n.Offer) {
			return false
		}
		isLacking = true
	}
	return isLacking
}

func mayShare(namespace, other string) bool {
	return namespace == other || namespace == "" || other == ""
}

// candidates goes by the rarest label of a selector.
func (x *Index) candidates(n need) []entry {
	found := x.byAddress[n.Address]
	for i, label := range n.Selector {
		if bearers := x.byLabel[label]; i == 0 || len(bearers) < len(found) {
			found = bearers
		}
	}
	if len(found) > maxCandidates {
		return nil
	}
	return found
}

func hasAll(sorted []hash, wanted ...hash) bool {
	for _, h := range wanted {
		if _, isThere := slices.BinarySearch(sorted, h); !isThere {
			return false
		}
	}
	return true
}

// earlierCopy gives the first object that one of a source repeats, or nil.
func (x *Index) earlierCopy(o *Object, source *Source) *entry {
	namesakes := x.candidates(need{Address: o.Address})
	if len(namesakes) < 2 || o.IsHook {
		return nil
	}
	var first *entry
	copies := 0
	for i, namesake := range namesakes {
		if namesake.Namespace != o.Namespace || namesake.IsHook {
			continue
		}
		if first == nil {
			first = &namesakes[i]
		}
		copies++
	}

	if copies < 2 {
		return nil
	}
	isRepetition := o.Text != first.Text || source != first.source
	if x.scope == Folder {
		// One object in two versions is a choice for clusters of different age.
		isRepetition = copies == 2 && o.Text != first.Text && o.APIVersion == first.APIVersion
	}
	if !isRepetition {
		return nil
	}
	return first
}
