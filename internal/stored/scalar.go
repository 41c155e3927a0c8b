package stored

import (
	"encoding/base64"
	"time"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Scalar gives a new node with one spelling for all that the server reads as the same.
// The type may be nil. A value that does not fit it keeps its spelling.
func Scalar(n *syntax.Node, t *schema.Type) *syntax.Node {
	if t == nil {
		return respelled(n)
	}
	switch {
	case !n.IsSet():
		return respelled(n)
	case !fits(n, t):
		return &syntax.Node{Kind: n.Kind, Text: n.Text}
	case t.Kind == schema.Quantity:
		return quantity(respelled(n))
	case t.Custom != nil:
		return respelled(n) // the server keeps the texts of a custom resource
	case t.Kind == schema.Bytes:
		return text(reencoded(n.Text))
	case t.Kind == schema.Time:
		return text(inUTC(n.Text, time.RFC3339))
	case t.Kind == schema.MicroTime:
		return text(inUTC(n.Text, "2006-01-02T15:04:05.000000Z07:00"))
	}
	return respelled(n)
}

// respelled gives the value as it is in JSON.
func respelled(n *syntax.Node) *syntax.Node {
	if n.Kind == syntax.String {
		return text(n.Text)
	}
	if value, isWhole := n.Int(); isWhole {
		return number(value)
	}
	json, err := n.AppendJSON(nil)
	if err != nil {
		return &syntax.Node{Kind: n.Kind, Text: n.Text}
	}
	return &syntax.Node{Kind: n.Kind, Text: string(json)}
}

func reencoded(encoded string) string {
	bytes, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return encoded
	}
	return base64.StdEncoding.EncodeToString(bytes)
}

func inUTC(written, layout string) string {
	moment, err := time.Parse(layout, written)
	if err != nil {
		return written
	}
	return moment.UTC().Format(layout)
}

// fits reports whether a value has the JSON type that the server wants.
func fits(n *syntax.Node, t *schema.Type) bool {
	_, isWhole := n.Int()
	switch t.Kind {
	case schema.String, schema.Bytes, schema.Time, schema.MicroTime:
		return n.Kind == syntax.String
	case schema.Bool:
		return n.Kind == syntax.Bool
	case schema.Int32, schema.Int64:
		return isWhole
	case schema.Float:
		return n.IsNumber()
	case schema.IntOrString:
		return isWhole || n.Kind == syntax.String
	case schema.Quantity:
		return n.IsNumber() || n.Kind == syntax.String
	case schema.Object, schema.Map:
		return n.Kind == syntax.Map
	case schema.List:
		return n.Kind == syntax.List
	}
	return true
}

// IsZero reports whether a stored value is what Go has for a field of that type when nothing is written.
func IsZero(n *syntax.Node, t *schema.Type) bool {
	switch t.Kind {
	case schema.Object, schema.Map, schema.List:
		return n.IsEmpty()
	case schema.IntOrString:
		return n.IsNumber() && n.Text == "0" || n.Kind == syntax.String && n.Text == ""
	}
	zero := zeroOf(t)
	return n.Kind == zero.Kind && n.Text == zero.Text
}

func zeroOf(t *schema.Type) *syntax.Node {
	switch t.Kind {
	case schema.String, schema.Bytes:
		return text("")
	case schema.Bool:
		return boolean(false)
	case schema.Int32, schema.Int64, schema.Float, schema.IntOrString:
		return number(0)
	case schema.Quantity:
		return text("0")
	case schema.Object, schema.Map:
		return emptyMap()
	case schema.List:
		return listOf()
	}
	return &syntax.Node{Kind: syntax.Null, Text: "null"}
}
