package terraform

import (
	"encoding/base64"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (p *pass) stringData(plain *syntax.Node) {
	f := p.Errorf(rewritten, plain, "the server turns stringData into data, and Terraform expects it back")
	encoded := func(n *syntax.Node) string { return base64.StdEncoding.EncodeToString([]byte(n.Str())) }
	intents := []edit.Intent{edit.Rename(plain, "data")}
	for entry := range plain.Children() {
		// A hidden key may be a line of the value above it.
		isText := entry.Kind == syntax.String || !entry.IsSet()
		if !isText || strings.HasPrefix(entry.Text, "ENC[") || entry.Key.IsSecret() {
			return
		}
		if decode.HoldsPlaceholder(entry.Text) {
			f.Message += "; encode it once its placeholders are filled in"
			return
		}
		intents = append(intents, edit.SetString(entry, encoded(entry)))
	}
	switch data := p.Node.Get("data"); {
	case data == nil:
	case data.First == nil:
		intents = append(intents, edit.Remove(data))
	default:
		// Both maps become one, in which stringData wins as it does on the server.
		var entries []string
		findPlain := plain.Finder()
		for entry := range data.Children() {
			if findPlain.Get(entry.Name()) == nil {
				entries = append(entries, syntax.Quote(entry.Name())+":"+syntax.Quote(entry.Str()))
			}
		}
		for entry := range plain.Children() {
			entries = append(entries, syntax.Quote(entry.Name())+":"+syntax.Quote(encoded(entry)))
		}
		intents = []edit.Intent{edit.Set(data, "{"+strings.Join(entries, ",")+"}"), edit.Remove(plain)}
	}
	f.Repair(rule.Safe, "encode it under data", intents...)
}
