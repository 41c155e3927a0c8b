package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/hcl"
)

// This file finds the edits whose effect only Terraform can work out. It goes by the text, and may name one too many.

var (
	anyResource   = lazy.Regexp(`resource\s+"(?:kubernetes_|kubectl_|helm_release)`)
	typedResource = lazy.Regexp(`resource\s+"kubernetes_(?:[^m]|m[^a])`)
	decidesCount  = lazy.Regexp(`(?m)^\s*(?:count|for_each|moved|removed|resource)\b`)
	localModule   = lazy.Regexp(`\bsource\s*=\s*"\.\.?/`)
	feedsOthers   = lazy.Regexp(`(?m)^(?:variable|locals)\b`)
	expression    = lazy.Regexp(`\b(?:var|local|module|data|each)\.\w|\$\{|\w\(`)
	inputFile     = lazy.Regexp(`\.(?:tfvars|tfvars\.json|tftpl|tpl|tmpl)$`)
)

func (c *Comparison) leftToTerraform() (entries []finding.Unchecked) {
	for _, path := range c.past.Changed {
		isInput := inputFile().MatchString(path) && c.then.Plan.Readers(path) == nil && c.today.Plan.Readers(path) == nil
		if !isInput && !hcl.IsFile(path) || !c.isNamed(path) {
			continue
		}
		edits := slices.DeleteFunc(slices.Clone(c.editsIn(filePair{path, path})), edit.isComment)
		hasEdit := func(test func(render.Spot) bool) bool {
			holds := func(at render.Spot) bool { return at.File != nil && test(at) }
			return slices.ContainsFunc(edits, func(e edit) bool { return holds(e.before) || holds(e.after) })
		}
		switch {
		case !isInput && hasEdit(decidesResources):
			entries = append(entries, c.partLeftOut(path, "which of its resources are made, replaced or deleted is not compared; `terraform plan` tells of that"))
		case (isInput && len(edits) > 0 || hasEdit(isComputed)) && c.today.isInDeployingModule(path):
			entries = append(entries, c.partLeftOut(path, "what Terraform computes from it is not compared; `terraform plan` tells of that"))
		}
	}
	return entries
}

func decidesResources(at render.Spot) bool {
	text := blockAround(at)
	return typedResource().MatchString(text) || anyResource().MatchString(text) && decidesCount().MatchString(at.Text())
}

// isComputed reports whether some lines have an expression for an object, or may be the input of one.
func isComputed(at render.Spot) bool {
	block := blockAround(at)
	if anyResource().MatchString(block) {
		return expression().MatchString(at.Text()) || strings.Contains(block, "templatefile(")
	}
	return feedsOthers().MatchString(block) || localModule().MatchString(block)
}

// blockAround gives the text between the braces that close the blocks before and around a spot.
func blockAround(at render.Spot) string {
	const closing = "\n}"
	before, after := at.File.Text[:at.Start], at.File.Text[max(at.End-1, 0):]
	rest, _, _ := strings.Cut(after, closing)
	return at.File.Text[max(strings.LastIndex(before, closing), 0) : len(at.File.Text)-len(after)+len(rest)]
}

// isInDeployingModule reports whether the nearest module around a file has Kubernetes resources, or calls one that may.
func (s *side) isInDeployingModule(path string) bool {
	isOther := func(file *inventory.File) bool { return !file.IsTerraform() }
	deploys := func(file *inventory.File) bool {
		text := s.Inventory.Snapshot.Text(file.Abs, render.MaxFile)
		return anyResource().MatchString(text) || localModule().MatchString(text)
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if module := slices.DeleteFunc(s.Inventory.In(dir), isOther); len(module) > 0 {
			return slices.ContainsFunc(module, deploys)
		}
	}
	return false
}
