package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	yaml "go.yaml.in/yaml/v2"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Objects writes those of a target, which are JSON, as documents of YAML.
func Objects(w io.Writer, target string, objects []string) error {
	texts, err := parallel.Map(objects, func(object string) ([]byte, error) {
		return yaml.Marshal(valueOf(new(syntax.Parser).JSON(object).Root))
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, text := range texts {
		line(out, "---\n# Target: %s", rule.Printable(target))
		_, _ = out.Write(text) // Flush has the error
	}
	return out.Flush()
}

// valueOf keeps the order of the keys.
func valueOf(n *syntax.Node) any {
	switch n.Type() {
	case syntax.Map:
		entries := yaml.MapSlice{}
		for entry := range n.Children() {
			entries = append(entries, yaml.MapItem{Key: entry.Name(), Value: valueOf(entry)})
		}
		return entries
	case syntax.List:
		items := []any{}
		for item := range n.Children() {
			items = append(items, valueOf(item))
		}
		return items
	case syntax.String:
		return n.Text
	case syntax.Bool:
		return n.True()
	case syntax.Int, syntax.Float:
		if whole, isWhole := n.Int(); isWhole {
			return whole
		}
		number, _ := n.Float()
		return number
	}
	return nil
}

// Table aligns the cells of some rows.
func Table(w io.Writer, rows [][]string) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = rule.WithoutCommands(rule.Printable(cell))
		}
		_, _ = fmt.Fprintln(out, strings.Join(row, "\t")) // Flush has the error
	}
	return out.Flush()
}
