package cli

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// smallFile is the size from which a file is streamed.
const smallFile = 256 << 10

// batch takes all inputs of a run through the engine, on every core.
type batch struct {
	*settings
	inputs   []input
	finder   *disk.Finder
	project  *disk.Project
	failures []error
	// filters is set where repaired text goes to stdout.
	filters  bool
	listing  listing
	progress progress
	stdout   sync.Mutex
}

// run goes over the inputs twice, since a CRD may come after its resources.
// The first time it finishes all that need none, which is most.
func (b *batch) run() error {
	defer b.progress.show(len(b.inputs))()
	b.each(b.begin)
	for i := range b.inputs {
		for _, crd := range b.inputs[i].crds {
			for _, e := range b.engines {
				if err := e.Catalog.Add(crd); err != nil {
					return err
				}
			}
		}
	}
	b.each(b.resume)
	if b.out != "" {
		return b.writeObjects()
	}
	return nil
}

func (b *batch) each(work func(in *input, buffer []byte) error) {
	var next atomic.Int64
	var group sync.WaitGroup
	worker := func() {
		var buffer []byte
		for i := int(next.Add(1)) - 1; i < len(b.inputs); i = int(next.Add(1)) - 1 {
			if in := &b.inputs[i]; !in.done {
				if buffer == nil {
					buffer = make([]byte, smallFile)
				}
				if in.err = work(in, buffer); in.err != nil || in.done {
					in.done = true
					b.listing.add(in)
					b.progress.done.Add(1)
				}
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(b.inputs)) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
}

// begin learns what an input says about the others, and finishes it unless it may depend on them.
func (b *batch) begin(in *input, buffer []byte) error {
	content, err := in.open(buffer)
	if err != nil {
		return err
	}
	defer content.close()
	if content.mayHold([]byte(engine.CRDKind), buffer) {
		if in.crds, err = engine.CRDs(content.reader()); err != nil {
			return err
		}
	}
	if b.terraform != nil && b.terraform.Workloads != nil {
		return engine.Objects(content.reader(), "containers", func(_ *syntax.Document, o engine.Object) error {
			b.terraform.Workloads.Add(o.Node)
			return nil
		})
	}
	if content.isLarge() {
		return nil
	}
	if err := b.finish(in, content, true); !errors.Is(err, engine.ErrAwaitsCRDs) {
		return err
	}
	return nil
}

func (b *batch) resume(in *input, buffer []byte) error {
	content, err := in.open(buffer)
	if err != nil {
		return err
	}
	defer in.spool.Discard()
	defer content.close()
	return b.finish(in, content, false)
}

// readText gives all of an input as UTF-8.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return "", err
	}
	text, _, err := syntax.Decode(data)
	return text, err
}
