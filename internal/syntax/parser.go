package syntax

// Parser reads one document at a time and reuses its memory.
type Parser struct{}

// YAML reads the first document of text, as sigs.k8s.io/yaml does.
func (p *Parser) YAML(text string) *Document { panic("unwritten") }

// JSON reads text as exactly one strict JSON value.
func (p *Parser) JSON(text string) *Document { panic("unwritten") }
