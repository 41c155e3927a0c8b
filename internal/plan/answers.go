package plan

import (
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// answers is all that a pointer's targets have learned from the plan, and so depend on. It is safe for concurrent use.
type answers struct {
	mutex sync.Mutex
	// objects has the zero value for one that was not found, and at the end of a list.
	objects []render.Known
	// tools has those whose installation was asked for.
	tools parallel.Set[deployer.Tool]
}

func (a *answers) addObject(object render.Known, isKnown bool) {
	if !isKnown {
		object = render.Known{}
	}
	a.add(object)
}

func (a *answers) addList(objects []render.Known) {
	a.add(append(slices.Clip(objects), render.Known{})...)
}

func (a *answers) add(objects ...render.Known) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.objects = append(a.objects, objects...)
}

func (a *answers) all() []render.Known {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Clip(a.objects)
}
