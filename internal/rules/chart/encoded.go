package chart

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var doubleEncoding = &rule.Rule{
	Name:    "helm-double-encoding",
	Summary: "A value under stringData is encoded with b64enc",
	Problem: "The server encodes `stringData` itself. Put the entry under `data`, or take `b64enc` away.",
	Server:  "Stores the value encoded twice, and the program gets base64.",
	Example: templateExample(
		rule.Manifest("v1", "Secret", "stringData:", "  user: {{ .Values.user | b64enc }}"),
		rule.Manifest("v1", "Secret", "data:", "  user: {{ .Values.user | b64enc }}"), "user: admin"),
}

func (j *judge) doubleEncodings() {
	for _, o := range j.objectsWith("stringData:") {
		data := o.document().Root.Get("stringData")
		if !slices.ContainsFunc(slices.Collect(data.Children()), isEncodedText) {
			continue
		}
		for _, p := range o.actions() {
			n, source := o.nodeOf(p), p.Action.Text()
			// What is made up on the spot, such as a random key, may well be meant as base64.
			isMadeUp := p.Value == nil || strings.Contains(source, "rand") || strings.Contains(source, "printf")
			isEncodedEntry := n != nil && n.Parent == data && isEncodedText(n)
			if isEncodedEntry && strings.Contains(source, "b64enc") && !isMadeUp {
				remark := j.Warn(doubleEncoding, p.Action, "%s is encoded under stringData, so the program gets base64", rule.Label(n))
				o.about(remark, n)
			}
		}
	}
}

func isEncodedText(n *syntax.Node) bool {
	_, err := base64.StdEncoding.DecodeString(n.Str())
	return err == nil && n.Str() != "" && !strings.Contains(n.Name(), "64")
}
