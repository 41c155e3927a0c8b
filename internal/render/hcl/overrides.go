package hcl

import (
	"path/filepath"
	"strings"

	hashicorp "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// overrides is what the override files of one folder set. Terraform merges those into the other files, so no one block says what is sent.
type overrides struct {
	// resources has the name of the last such file by a resource's address.
	resources map[string]string
	locals    map[string]bool
}

// overrideName mirrors Terraform's configs.Parser.dirFiles, with OpenTofu's extension too.
var overrideName = lazy.Regexp(`^(?:[^.].*_)?override\.(?:tf|tofu)(?:\.json)?$`)

var overridable = &hashicorp.BodySchema{Blocks: []hashicorp.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "locals"},
}}

// overridesIn also reads the files that git ignores, as Terraform does.
func overridesIn(files *render.Files, dir string) (overrides, error) {
	return render.Derive(files, "overrides "+dir, func() (overrides, error) {
		found := overrides{resources: map[string]string{}, locals: map[string]bool{}}
		entries, err := files.List(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if overrideName().MatchString(entry.Name()) && files.Reaches(dir, path) {
				found.add(entry.Name(), files.Text(path, render.MaxFile))
			}
		}
		return found, err
	})
}

// add takes what can be read of a file. Terraform applies nothing while the rest is broken.
func (o overrides) add(name, text string) {
	if withinLimits(text) != nil {
		return
	}
	content, _, _ := bodyOf(name, text).PartialContent(overridable)
	for _, block := range content.Blocks.OfType("resource") {
		o.resources[addressOf(block.Labels)] = name
	}
	for _, block := range content.Blocks.OfType("locals") {
		locals, _ := block.Body.JustAttributes()
		for local := range locals {
			o.locals[local] = true
		}
	}
}

func bodyOf(name, text string) hashicorp.Body {
	if filepath.Ext(name) == ".json" {
		parsed, _ := json.Parse([]byte(text), "")
		return parsed.Body
	}
	parsed, _ := hclsyntax.ParseConfig([]byte(text), "", hashicorp.InitialPos)
	return parsed.Body
}

func addressOf(labels []string) string { return strings.Join(labels, ".") }

func (o overrides) has(resource *hclsyntax.Block) bool {
	return o.resources[addressOf(resource.Labels)] != ""
}

// why is the reason for leaving out a resource that they have.
func (o overrides) why(resource *hclsyntax.Block) string {
	return "Terraform merges it from several files, since " + o.resources[addressOf(resource.Labels)] + " overrides a part of it"
}
