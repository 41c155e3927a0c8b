package execute

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var words = []string{
	"a", "b", "web", "", " ", "\n", "\n\n", "\t", "\r", "1", "-0", "007", "0x1f", "1.10", "1e3", "true", "True", "on", "null", "~", "<<", "2024-01-02",
	"#", ": ", "- ", "'", `"`, "\\", "{", ",", "&", "é", "\u0085", "\u00a0", "\u2028", "\ufeff", "\xff", "---", "99999999999999999999",
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomNode has tags and styles that do not fit its text, as kustomize's filters leave them.
func randomNode(random *rand.Rand, depth int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	if depth > 0 {
		n.Kind, n.Style = pick(random, yaml.MappingNode, yaml.SequenceNode), pick(random, 0, 0, yaml.FlowStyle)
		for range random.IntN(3) {
			if n.Kind == yaml.MappingNode {
				n.Content = append(n.Content, randomNode(random, 0))
			}
			n.Content = append(n.Content, randomNode(random, random.IntN(depth)))
		}
		return n
	}
	for range pick(random, 1, 1, 2, 4) {
		n.Value += pick(random, words...)
	}
	n.FootComment = pick(random, "", "", "", "# foot")
	n.Tag = pick(random, "", yaml.NodeTagString, yaml.NodeTagString, yaml.NodeTagInt, yaml.NodeTagBool, yaml.NodeTagNull)
	n.Style = pick(random, 0, 0, 0, yaml.DoubleQuotedStyle, yaml.SingleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle)
	return n
}

func TestJSONIsAsKustomizePrintsIt(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 60_000 {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: "key"}
		root := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, randomNode(random, random.IntN(4))}}
		ours, isPlain := appendPlain(nil, root)
		if !isPlain {
			continue
		}
		compared++
		theirs, err := yaml.NewRNode(root).MarshalJSON()
		var escaped bytes.Buffer
		json.HTMLEscape(&escaped, ours)
		if err != nil || escaped.String() != string(theirs) {
			t.Fatalf("we print %s, and kustomize %s (%v), for\n%s", ours, theirs, err, yaml.NewRNode(root).MustString())
		}
	}
	if compared < 10_000 {
		t.Fatalf("only %d objects were printed directly", compared)
	}
}
