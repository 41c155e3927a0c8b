package workspace

import (
	"maps"
	"path/filepath"
	"sync"
	"time"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/project"
)

// memory is what earlier keystrokes have found on the disk.
type memory struct {
	born  time.Time
	mutex sync.Mutex
	// plans is by the path of an open file, and last is the newest of them.
	plans map[string]planned
	last  planned
}

// planned is a plan with the texts that it was made from.
type planned struct {
	*plan.Plan
	texts Texts
}

// remembered lets it age, since not every editor tells of changes on the disk.
func (w *Workspace) remembered() *memory {
	const lifetime = 5 * time.Second
	m := w.memory.Load()
	if m == nil || time.Since(m.born) > lifetime {
		m = &memory{born: time.Now(), plans: map[string]planned{}}
		w.memory.Swap(m).release()
	}
	return m
}

// release works on nil too.
func (m *memory) release() {
	if m == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.last.Plan != nil {
		m.last.Inventory.Settings.Close()
	}
}

// recall gives an editor's run all that the texts have not outdated.
func (m *memory) recall(editor *project.Editor, texts Texts, path string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	isSettings := func(path, _ string) bool { return filepath.Base(path) == disk.ConfigName }
	if m.last.Plan == nil || m.last.differsIn(texts, isSettings) {
		clear(m.plans)
		return
	}
	editor.Earlier = m.last.Plan
	if own := m.plans[path]; own.Plan != nil && !own.differsIn(texts, own.HangsOn) {
		editor.Earlier, editor.IsCurrent = own.Plan, true
	}
}

// differsIn reports whether a text that matters has changed.
func (p planned) differsIn(texts Texts, matters func(path, text string) bool) bool {
	for path, text := range texts {
		if old, wasOpen := p.texts[path]; (!wasOpen || old != text) && (matters(path, text) || matters(path, old)) {
			return true
		}
	}
	for path, old := range p.texts {
		if _, isOpen := texts[path]; !isOpen && matters(path, old) {
			return true
		}
	}
	return false
}

func (m *memory) keep(made *plan.Plan, texts Texts, path string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.plans[path].Plan != made {
		m.last = planned{made, maps.Clone(texts)}
		m.plans[path] = m.last
	}
}
