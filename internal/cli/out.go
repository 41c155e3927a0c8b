package cli

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// objectFile is one object for --out.
type objectFile struct {
	// name lacks its extension.
	name string
	text []byte
	mode fs.FileMode
}

func splitObjects(r io.Reader) (files []objectFile, err error) {
	err = engine.Objects(r, "", func(doc *syntax.Document, o engine.Object) error {
		file := objectFile{name: objectName(o), mode: 0o644}
		if o.Kind == "Secret" {
			file.mode = 0o600
		}
		var err error
		file.text, err = objectText(doc, o)
		files = append(files, file)
		return err
	})
	return files, err
}

// keepWhole gives a file as it is, under the name of its first object. A MAC covers all of its documents.
func keepWhole(r io.Reader) ([]objectFile, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	files, err := splitObjects(bytes.NewReader(text))
	if len(files) == 0 {
		return nil, err
	}
	return []objectFile{{name: files[0].name, text: text, mode: 0o600}}, err
}

// objectText is the author's, where that can stand alone. Else it is JSON, which every YAML reader reads alike.
func objectText(doc *syntax.Document, o engine.Object) ([]byte, error) {
	if o.Node == doc.Root && doc.Dropped == 0 && len(doc.Overrides) == 0 && (!doc.JSON || !strings.Contains(doc.Text, `\`)) {
		text := strings.TrimPrefix(doc.Text, "\ufeff")
		if !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return []byte(text), nil
	}
	text := []byte("{")
	for _, field := range [][2]string{{"apiVersion", o.APIVersion}, {"kind", o.Kind}} {
		if o.Node.Get(field[0]) == nil {
			text = fmt.Appendf(text, "%q:%s,", field[0], syntax.Quote(field[1]))
		}
	}
	object, err := o.Node.AppendJSON(nil)
	if err != nil {
		return nil, fmt.Errorf("%s %s cannot be written: %w", o.Kind, o.Name(), err)
	}
	if o.Node.IsEmpty() {
		text = bytes.TrimSuffix(text, []byte(","))
	}
	var out bytes.Buffer
	err = json.Indent(&out, append(text, object[1:]...), "", "  ")
	return append(out.Bytes(), '\n'), err
}

// objectName is such as deployment.apps_shop_web. A name that had to be changed
// gets a hash, so that it cannot collide, even where file names have no case.
func objectName(o engine.Object) string {
	group, _ := schema.SplitAPIVersion(o.APIVersion)
	name := cmp.Or(o.Name(), o.Node.At("metadata", "generateName").Str())
	parts := []string{strings.TrimSuffix(strings.ToLower(o.Kind)+"."+group, "."), o.Node.At("metadata", "namespace").Str(), name}
	identity := strings.Join(parts, "\x00")
	for i, part := range parts {
		parts[i] = strings.TrimLeft(strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' {
				return r
			}
			return '-'
		}, strings.ToLower(part[:min(len(part), 64)])), ".")
	}
	safe := strings.Join(parts, "_")
	if strings.Join(parts, "\x00") != identity {
		safe += fmt.Sprintf("_%.6x", sha256.Sum256([]byte(identity)))
	}
	return safe
}

func (b *batch) writeObjects() error {
	if err := os.MkdirAll(b.out, 0o777); err != nil {
		return err
	}
	written := map[string]int{}
	for i := range b.inputs {
		for _, file := range b.inputs[i].objects {
			name := file.name
			if written[name]++; written[name] > 1 {
				name = fmt.Sprintf("%s~%d", name, written[name])
				b.notes = append(b.notes, fmt.Sprintf("%s has an object that is there already; this one is written as %s.yaml", b.inputs[i].Path, name))
			}
			if err := disk.Create(filepath.Join(b.out, name+".yaml"), file.text, file.mode); err != nil {
				return err
			}
		}
	}
	return nil
}
