package appset

import (
	"errors"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// hasTag is Argo CD's test for a template of the old dialect.
var hasTag = lazy.Regexp(`\{\{.*?\}\}`)

// substitute is the old dialect, which puts in the strings that it has, and leaves any other tag as it is.
func (e *Expansion) substitute(templates []*datum, rows []row) ([][]*outcome, error) {
	outcomes := make([][]*outcome, len(rows))
	for _, template := range templates {
		parts, err := partsOf(template)
		if err != nil {
			return nil, err
		}
		for i, r := range rows {
			o := new(outcome)
			var text strings.Builder
			for _, part := range parts {
				printed := part.from.of(template.text)
				if value := r.parameters.get(tagName(printed)); part.isAction && value.is(syntax.String) {
					printed, part.reads = value.text, []*datum{value}
				}
				if err := e.count(len(printed), template); err != nil {
					return nil, err
				}
				part.span = span{text.Len(), text.Len() + len(printed)}
				o.pieces = append(o.pieces, part)
				text.WriteString(printed)
			}
			o.text = text.String()
			outcomes[i] = append(outcomes[i], o)
		}
	}
	return outcomes, nil
}

func tagName(tag string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(tag, "{{"), "}}"))
}

// partsOf cuts a template of the old dialect into pieces that have printed nothing yet.
func partsOf(template *datum) (parts []piece, err error) {
	text, offset := template.text, 0
	for hasTags := hasTag().MatchString(text); hasTags; {
		before, rest, isOpened := strings.Cut(text[offset:], "{{")
		if !isOpened {
			break
		}
		start := offset + len(before)
		name, _, isClosed := strings.Cut(rest, "}}")
		if !isClosed {
			return nil, stopWithin(render.Broken, template, span{start, start + len("{{")}, `this "{{" is never closed`)
		}
		end := start + len("{{") + len(name) + len("}}")
		parts, offset = append(parts, piece{from: span{offset, start}}, piece{from: span{start, end}, isAction: true}), end
	}
	return append(parts, piece{from: span{offset, len(text)}}), nil
}

// execute has the sandbox run Go templates.
func (e *Expansion) execute(templates []*datum, rows []row, options []string) ([][]*outcome, error) {
	outcomes := make([][]*outcome, len(rows))
	if len(templates) == 0 {
		return outcomes, nil
	}
	response, err := e.call(templates, rows, options)
	if err != nil {
		return nil, err
	}
	for j, parsed := range response.Templates {
		if parsed.Error != "" {
			return nil, e.unparsable(templates[j], parsed, rows)
		}
	}
	for i, results := range response.Results {
		for j, result := range results {
			if err := e.count(len(result.Text), templates[j]); err != nil {
				return nil, err
			}
			outcomes[i] = append(outcomes[i], outcomeOf(result, response.Templates[j].Parts, rows[i].parameters))
		}
	}
	return outcomes, nil
}

func (e *Expansion) call(templates []*datum, rows []row, options []string) (execute.Response, error) {
	request := execute.Request{Options: options}
	for _, template := range templates {
		request.Texts = append(request.Texts, template.text)
	}
	for _, r := range rows {
		if err := e.count(r.parameters.size(), r.parameters); err != nil {
			return execute.Response{}, err
		}
		request.Parameters = append(request.Parameters, r.parameters.value())
	}
	s := e.session
	response, err := sandbox.Call[execute.Response](s.Context, s.Pool, s.Results, sandbox.Task[execute.Request]{
		Job: execute.JobName, Key: cache.KeyOf(request), Topic: execute.JobName, Request: func(bool) execute.Request { return request },
	})
	if refusal, isRefusal := errors.AsType[*sandbox.Refusal](err); isRefusal {
		return response, stopAt(render.TooLarge, e.spec.get("template").key, refusal.Why)
	}
	return response, err
}

func outcomeOf(result execute.Result, parts []execute.Part, parameters *datum) *outcome {
	o := &outcome{text: result.Text}
	if result.Error != "" {
		o.failure = &result
	}
	reads := map[int][]*datum{}
	for _, printed := range result.Pieces {
		part := parts[printed.Part]
		if _, isKnown := reads[printed.Part]; !isKnown {
			for _, way := range part.Reads {
				reads[printed.Part] = append(reads[printed.Part], parameters.reach(way)...)
			}
		}
		o.pieces = append(o.pieces, piece{span{printed.Start, printed.End}, span{part.Start, part.End}, part.IsAction, reads[printed.Part]})
	}
	return o
}

// reach gives the parameters that a way leads to. One that goes on below a string has had it parsed, as by fromYaml.
func (d *datum) reach(way []string) (found []*datum) {
	switch {
	case d == nil:
		return nil
	case len(way) == 0 || d.isScalar():
		return []*datum{d}
	case way[0] != execute.Each:
		return d.step(way[0]).reach(way[1:])
	}
	for _, child := range d.children {
		found = append(found, child.reach(way[1:])...)
	}
	return found
}
