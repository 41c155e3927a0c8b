package syntax

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"time"
)

const coreTags = "tag:yaml.org,2002:"

// properties are the anchor and the tag before a value. Without either, end is 0.
type properties struct {
	anchor     *anchor
	tag        *string
	start, end int
}

// properties reads those on this line, and moves on to the next token.
func (p *Parser) properties() (own properties) {
	for line := p.lineStart; p.lineStart == line; p.skipToToken() {
		next := properties{start: p.pos}
		switch p.peek() {
		case '&':
			next.anchor = p.defineAnchor()
		case '!':
			next.tag = new(p.tag())
		default:
			return own
		}
		next.end, p.keyOK = p.pos, false
		own = p.combine(own, next)
	}
	return own
}

func (p *Parser) combine(first, second properties) properties {
	if first.end == 0 {
		return second
	}
	hasTwoAnchors := first.anchor != nil && second.anchor != nil
	hasTwoTags := first.tag != nil && second.tag != nil
	if hasTwoAnchors || hasTwoTags {
		p.fail(second.start, "a value can have only one anchor and one tag; if this is text, it needs quotes")
	}
	if second.anchor != nil {
		first.anchor = second.anchor
	}
	if second.tag != nil {
		first.tag = second.tag
	}
	first.end = max(first.end, second.end)
	return first
}

// finish gives a node its kind and its properties.
func (p *Parser) finish(n *Node, own properties) *Node {
	if n.Style == Plain {
		n.Kind = Resolve(n.Text)
		if n.Text == "<<" {
			n.flags |= mergeKey
		}
	}
	if own.end > 0 {
		p.applyProperties(n, own)
	}
	return n
}

func (p *Parser) applyProperties(n *Node, own properties) {
	if n.Style == Alias {
		p.fail(own.start, "an alias can have no anchor or tag")
	}
	n.Lead = int32(own.start)
	if own.tag != nil {
		n.flags |= tagged
		if isForeign(*own.tag) {
			n.flags |= foreignTag
			p.doc.HasForeignTags = true
		}
		if n.Kind < Map {
			p.applyTag(n, *own.tag)
		}
	}
	if a := own.anchor; a != nil {
		n.flags |= anchored
		a.node, a.text, a.weight = n, n.Text, p.work()-a.weight
	}
}

func isForeign(tag string) bool {
	name, isCore := strings.CutPrefix(tag, coreTags)
	if !isCore {
		return tag != "!"
	}
	return !slices.Contains([]string{"str", "int", "float", "bool", "null", "binary", "timestamp", "map", "seq", "merge"}, name)
}

func (p *Parser) applyTag(n *Node, tag string) {
	n.Kind, n.flags = String, n.flags&^mergeKey
	if n.Text == "<<" && (tag == "!" || tag == coreTags+"merge") {
		n.flags |= mergeKey
	}
	name, core := strings.CutPrefix(tag, coreTags)
	if !core {
		return
	}
	fits := true
	switch resolved := Resolve(n.Text); name {
	case "null":
		n.Kind, fits = Null, resolved == Null
	case "bool":
		n.Kind, fits = Bool, resolved == Bool
	case "int":
		n.Kind, fits = Int, resolved == Int
	case "float":
		n.Kind = resolved
		fits = resolved == Float || resolved == Int && n.IsUsableKey()
		n.Kind = Float
	case "timestamp":
		fits = IsTimestamp(n.Text)
	case "binary":
		decoded, err := base64.StdEncoding.DecodeString(n.Text)
		n.Text, fits = string(decoded), err == nil
	}
	if !fits {
		p.fail(int(n.Lead), "the value is no !!%s", name)
	}
}

// IsTimestamp reports whether YAML 1.1 reads text as a time. kubectl keeps such text as it is.
func IsTimestamp(text string) bool {
	layouts := []string{"2006-1-2T15:4:5Z07:00", "2006-1-2t15:4:5Z07:00", "2006-1-2 15:4:5", "2006-1-2"}
	return skipDigits(text, 0) == 4 && slices.ContainsFunc(layouts, func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	})
}

// tag reads a tag and gives it in full.
func (p *Parser) tag() string {
	start := p.pos
	var tag string
	valid := true
	if p.at(start+1) == '<' {
		p.pos += len("!<")
		tag = p.uri()
		valid = tag != "" && p.peek() == '>'
		p.pos++
	} else {
		handle := p.tagHandle()
		suffix := p.uri()
		prefix, defined := p.handles[handle]
		switch {
		case suffix == "":
			prefix, valid = handle, handle == "!"
		case defined:
		case handle == "!!":
			prefix = coreTags
		default:
			prefix, valid = handle, handle == "!"
		}
		tag = prefix + suffix
	}
	if !valid || !p.endsToken(p.pos) {
		p.fail(start, `"!" starts a tag, and this is none; if it is text, it needs quotes`)
	}
	return tag
}

// tagHandle reads "!", "!!" or "!name!".
func (p *Parser) tagHandle() string {
	start := p.pos
	p.skipName()
	p.pos++
	if p.at(p.pos-1) != '!' {
		p.pos = start + 1
	}
	return p.text[start:p.pos]
}

func (p *Parser) uri() string {
	start := p.pos
	for isNameByte(p.peek()) || strings.IndexByte(";/?:@&=+$,.!~*'()[]%", p.peek()) >= 0 {
		p.pos++
	}
	uri, err := url.PathUnescape(p.text[start:p.pos])
	if err != nil || strings.ToValidUTF8(uri, "") != uri {
		p.fail(start, `a tag has a bad "%%" escape`)
	}
	return uri
}
