// Package hcl turns the manifests, the typed resources and the Helm releases in Terraform's files into targets.
// It reads only what is written out there. Any other expression stands as "${…}", for a value that is not known.
package hcl

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	hashicorp "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/provider"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// IsFile goes by the name.
func IsFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".tf" || extension == ".tofu"
}

var deploys = lazy.Regexp(`resource\s+"?(` + provider.Prefix + `|kubectl_manifest|helm_release)`)

// MayDeploy tells from its text whether a file is worth parsing.
func MayDeploy(text string) bool { return deploys().MatchString(text) }

func isDeploying(resourceType string) bool {
	return strings.HasPrefix(resourceType, provider.Prefix) || resourceType == "kubectl_manifest" || resourceType == "helm_release"
}

// The parser recurses without a bound of its own.
const (
	maxSize  = 16 << 20
	maxDepth = 1000
	// maxOperators counts those that can be chained without brackets.
	maxOperators = 100_000
)

// file is a parsed one, unless it has a failure. It keeps only the blocks that are read, since most are for other providers.
type file struct {
	*render.File
	failure *render.Failure
	// overrides are those of its folder. A local that they set is not among its locals, and so is not known.
	overrides overrides
	locals    map[string]hclsyntax.Expression
	// byKind has the resources that deploy, and shared the places of the blocks that are no resources.
	byKind    map[string][]*hclsyntax.Block
	providers []*hclsyntax.Block
	shared    []render.Spot
	// objects gives those of all its resources but the releases.
	objects func() objects
}

func read(files *render.Files, path string) (*file, error) {
	return render.Derive(files, "hcl "+path, func() (*file, error) {
		source, err := files.Read(path)
		if err != nil {
			return nil, err
		}
		overrides, err := overridesIn(files, filepath.Dir(path))
		if err != nil {
			return nil, err
		}
		return parse(source, overrides), nil
	})
}

// Prepare parses a file ahead of Module.Add, and is safe for concurrent use.
func Prepare(files *render.Files, path string) {
	if f, err := read(files, path); err == nil {
		f.objects()
	}
}

func parse(source *render.File, overrides overrides) *file {
	f := &file{File: source, overrides: overrides, locals: map[string]hclsyntax.Expression{}, byKind: map[string][]*hclsyntax.Block{}}
	f.objects = sync.OnceValue(f.readObjects)
	if err := withinLimits(source.Text); err != nil {
		f.failure = render.FailHarmlessly(render.TooLarge, render.Spot{File: source}, err.Error())
		return f
	}
	if source.Encoding != syntax.UTF8 {
		f.failure = source.NotUTF8("Terraform")
		return f
	}
	parsed, problems := hclsyntax.ParseConfig([]byte(source.Text), "", hashicorp.InitialPos)
	if problems.HasErrors() {
		f.failure = f.explain(problems[0])
		return f
	}
	for _, block := range parsed.Body.(*hclsyntax.Body).Blocks {
		if block.Type == "provider" {
			f.providers = append(f.providers, block)
		}
		if block.Type != "resource" {
			f.shared = append(f.shared, f.spot(block.Range()))
		} else if len(block.Labels) == 2 && isDeploying(block.Labels[0]) {
			f.byKind[block.Labels[0]] = append(f.byKind[block.Labels[0]], block)
		}
		for name, attribute := range block.Body.Attributes {
			if block.Type == "locals" && !overrides.locals[name] {
				f.locals[name] = attribute.Expr
			}
		}
	}
	return f
}

func unreadable(at render.Spot, why string) *render.Failure {
	return render.FailHarmlessly(render.Broken, at, "Terraform cannot read this: "+why)
}

var spaceAfterMarker = lazy.Regexp(`[=(\[,]\s*<<-?\w+([ \t]+)\r?\n`)

// explain leaves out the problem's detail, which may quote the text.
func (f *file) explain(problem *hashicorp.Diagnostic) *render.Failure {
	if failure := f.NotUTF8("Terraform"); failure != nil && strings.Contains(problem.Summary, "encoding") {
		return failure
	}
	// The parser stumbles over this much later, and nobody can see it.
	if found := spaceAfterMarker().FindStringSubmatchIndex(f.Text); found != nil {
		return unreadable(render.Spot{File: f.File, Start: found[2], End: found[3]}, "a space follows the marker that starts a heredoc")
	}
	return unreadable(f.spot(*problem.Subject), problem.Summary)
}

func withinLimits(text string) error {
	if len(text) > maxSize {
		return errors.New("the file is larger than the limit of 16 MiB")
	}
	// Most files are within both by their characters alone, and are spared a second lexing.
	if countOf(text, "{[(") <= maxDepth && countOf(text, "!-?%") <= maxOperators {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hashicorp.InitialPos) // the parser tells the faults
	depth, operators := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenTemplateControl:
			operators++
		}
		if depth > maxDepth || operators > maxOperators {
			return errors.New("the file nests deeper than the limit of 1,000 levels, or has more than 100,000 operators")
		}
	}
	return nil
}

func countOf(text, characters string) (count int) {
	for _, c := range characters {
		count += strings.Count(text, string(c))
	}
	return count
}

func (f *file) spot(r hashicorp.Range) render.Spot {
	return render.Spot{File: f.File, Start: min(r.Start.Byte, len(f.Text)), End: min(r.End.Byte, len(f.Text))}
}

func (f *file) textOf(e hclsyntax.Expression) string { return f.spot(e.Range()).Text() }

// resources gives the blocks of one type of resource.
func (f *file) resources(kind string) []*hclsyntax.Block { return f.byKind[kind] }

// argument gives a block's, or nil.
func (f *file) argument(block *hclsyntax.Block, name string) hclsyntax.Expression {
	attribute := block.Body.Attributes[name]
	if attribute == nil {
		return nil
	}
	return f.resolve(attribute.Expr)
}

// isOn takes an expression for true.
func (f *file) isOn(block *hclsyntax.Block, name string) bool {
	e := f.argument(block, name)
	return e != nil && f.textOf(e) != "false"
}

// resolve follows the name of a local of the same file, one step.
func (f *file) resolve(e hclsyntax.Expression) hclsyntax.Expression {
	e = bare(e)
	if reference, isReference := e.(*hclsyntax.ScopeTraversalExpr); isReference {
		name, isLocal := strings.CutPrefix(f.textOf(reference), "local.")
		if value := f.locals[name]; isLocal && value != nil {
			return bare(value)
		}
	}
	return e
}

func bare(e hclsyntax.Expression) hclsyntax.Expression {
	if parentheses, isWrapped := e.(*hclsyntax.ParenthesesExpr); isWrapped {
		return bare(parentheses.Expression)
	}
	return e
}

// callOf gives the only argument of a call to a function, or nil.
func (f *file) callOf(e hclsyntax.Expression, name string) hclsyntax.Expression {
	call, isCall := e.(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Name != name || len(call.Args) != 1 {
		return nil
	}
	return f.resolve(call.Args[0])
}

// stringOf gives the text of a string that is written out, with the module's folder filled in, or "".
func (f *file) stringOf(e hclsyntax.Expression) string {
	template, isTemplate := e.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return ""
	}
	var text strings.Builder
	for _, part := range template.Parts {
		literal, isLiteral := part.(*hclsyntax.LiteralValueExpr)
		switch {
		case isLiteral && literal.Val.Type() == cty.String:
			text.WriteString(literal.Val.AsString())
		case f.textOf(part) == "path.module":
			text.WriteString(".")
		default:
			return ""
		}
	}
	return text.String()
}

// pathOf gives the absolute path that a string names, or "". It must stay within the repository.
func (f *file) pathOf(files *render.Files, e hclsyntax.Expression) string {
	name, dir := f.stringOf(e), filepath.Dir(f.Path)
	if name == "" || filepath.IsAbs(name) {
		return ""
	}
	path := filepath.Join(dir, name)
	if !files.Reaches(dir, path) {
		return ""
	}
	return path
}

// LockedProvider gives the version of the Kubernetes provider in the nearest lock file, or "".
func LockedProvider(files *render.Files, dir string) string {
	for root := files.RepositoryOf(dir); ; dir = filepath.Dir(dir) {
		if lock, err := read(files, filepath.Join(dir, ".terraform.lock.hcl")); err == nil {
			for _, block := range lock.providers {
				if len(block.Labels) == 1 && strings.HasSuffix(block.Labels[0], "/hashicorp/kubernetes") {
					return lock.stringOf(lock.argument(block, "version"))
				}
			}
		}
		if dir == root || dir == filepath.Dir(dir) {
			return ""
		}
	}
}
