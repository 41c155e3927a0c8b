package render

import (
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Secrets is a stage's account of what may be printed.
type Secrets struct {
	// Spots are the parts of the sources that feed a Secret, and Texts those values as an output would have them.
	Spots []Spot
	Texts []string
	// Unknown has the parts of which nothing has shown where they go.
	Unknown []Spot
	// Doubtful has the paths of the files in which any line could feed one, with other switches.
	Doubtful []string
	// Accounted has the paths of the files of which this says all, though the render fails or they hold a chart's values.
	Accounted []string
}

// ShortestSecret keeps such as "80" and "app" from hiding every text that has them.
const ShortestSecret = 4

// Join takes in those of another stage.
func (s *Secrets) Join(other Secrets) {
	s.Spots = append(s.Spots, other.Spots...)
	s.Texts = append(s.Texts, other.Texts...)
	s.Unknown = append(s.Unknown, other.Unknown...)
	s.Doubtful = append(s.Doubtful, other.Doubtful...)
	s.Accounted = append(s.Accounted, other.Accounted...)
}

// Add takes a value with all below it. It need not be in a file.
func (s *Secrets) Add(v Value) {
	if v.Doc != nil {
		s.Spots = append(s.Spots, v.Whole()...)
	}
	for n := range v.All() {
		if n.IsScalar() && n.Kind != syntax.Bool {
			s.Texts = append(s.Texts, n.Text)
		}
	}
}

// AddUnknown takes the values below one, and leaves their keys.
func (s *Secrets) AddUnknown(v Value) {
	if v.Doc.trace != nil {
		s.Unknown = append(s.Unknown, v.Whole()...)
		return
	}
	for _, r := range secret.ValuesIn(v.Doc.Document, v.Node) {
		s.Unknown = append(s.Unknown, v.Doc.Spot(r.Start, r.End))
	}
}
