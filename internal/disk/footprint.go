package disk

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// Question is one thing that a snapshot was asked about a path.
type Question struct {
	Topic topic
	Path  string
}

type topic uint8

const (
	aboutContent topic = iota
	aboutKind
	aboutListing
	aboutIgnoring
	aboutRemotes
)

// Answer has a hash of what it said.
type Answer struct {
	Question
	Hash uint64
}

// footprint is all that was asked of a tree, and so all that a run can depend on.
type footprint struct {
	mutex   sync.Mutex
	answers []Answer
}

// Record has the snapshot note all that it is asked from now on. Text that is laid over it is not noted.
func (t *tree) Record() { t.footprint = new(footprint) }

func (t *tree) note(topic topic, path string, hash func() uint64) {
	if t.footprint == nil {
		return
	}
	answer := Answer{Question{topic, path}, hash()}
	t.footprint.mutex.Lock()
	defer t.footprint.mutex.Unlock()
	t.footprint.answers = append(t.footprint.answers, answer)
}

func (t *tree) noteText(topic topic, path string, parts ...string) {
	t.note(topic, path, func() uint64 { return xxhash.Sum64String(strings.Join(parts, "\x00")) })
}

func (t *tree) noteContent(path string, data []byte, err error) {
	t.note(aboutContent, path, func() uint64 {
		if err != nil {
			return 0
		}
		return xxhash.Sum64(data)
	})
}

func (t *tree) noteStream(path string, r io.Reader) {
	t.note(aboutContent, path, func() uint64 {
		hash, buffer := xxhash.New(), readBuffers.Get().(*[smallFile]byte)
		defer readBuffers.Put(buffer)
		_, _ = io.CopyBuffer(hash, r, buffer[:]) // the survey fails on that
		return hash.Sum64()
	})
}

// Footprint gives all that was asked, in a fixed order. It is void if a question got two answers, since a file has changed meanwhile.
func (t *tree) Footprint() (answers []Answer, isVoid bool) {
	t.footprint.mutex.Lock()
	defer t.footprint.mutex.Unlock()
	answers = slices.Clone(t.footprint.answers)
	slices.SortFunc(answers, func(a, b Answer) int { return cmp.Or(int(a.Topic)-int(b.Topic), strings.Compare(a.Path, b.Path)) })
	answers = slices.Compact(answers)
	for i := 1; i < len(answers); i++ {
		isVoid = isVoid || answers[i].Question == answers[i-1].Question
	}
	return answers, isVoid
}

// Ask puts a question of an earlier run to the disk. It notes nothing.
func (t *tree) Ask(q Question) (hash uint64) {
	own := &Snapshot{tree: &tree{borders: t.borders, footprint: new(footprint)}}
	switch q.Topic {
	case aboutContent:
		own.noteFile(q.Path)
	case aboutKind:
		own.entryAt(q.Path)
	case aboutListing:
		_, _ = own.readDir(q.Path)
	case aboutIgnoring:
		own.IsIgnored(q.Path)
	case aboutRemotes:
		own.Remotes(q.Path)
	}
	for _, answer := range own.footprint.answers {
		if answer.Question == q {
			hash = answer.Hash
		}
	}
	return hash
}

// noteFile neither waits for a pipe nor follows a link out of the repository.
func (t *tree) noteFile(path string) {
	file, err := t.open(path)
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // it was only read
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		t.noteStream(path, io.LimitReader(file, info.Size()))
	}
}
