package appset

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Respelled gives the numbers and booleans in the generators' files that are printed otherwise than they are written, as 1.10 is.
func (e *Expansion) Respelled() (values []render.Value) {
	isListed := map[*syntax.Node]bool{}
	var visit func(d *datum)
	visit = func(d *datum) {
		for _, p := range d.pieces {
			for _, read := range p.reads {
				if e.isRespelled(read, p.of(d.text)) && !isListed[read.written.Node] {
					values, isListed[read.written.Node] = append(values, read.written), true
				}
			}
		}
		for _, child := range d.children {
			visit(child)
		}
	}
	for _, a := range e.Applications {
		visit(a.root)
	}
	return values
}

func (e *Expansion) isRespelled(parameter *datum, printed string) bool {
	written := parameter.written
	if parameter.isImplied || written.Node == nil || !written.IsNumber() && written.Kind != syntax.Bool || e.files[written.Doc.File.Path] == nil {
		return false
	}
	return !strings.Contains(printed, written.Text) && (strings.Contains(printed, written.JSON()) || strings.Contains(printed, helm.Printed(written.Node)))
}
