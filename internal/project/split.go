package project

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

func (in *input) split(repaired *disk.Spool) (err error) {
	if in.about.Template != "" {
		return nil
	}
	in.objects, err = splitObjects(repaired.Reader())
	if !in.about.Sealed || err != nil || in.objects == nil {
		return err
	}
	// A MAC covers all documents of a file.
	text, err := io.ReadAll(repaired.Reader())
	in.objects = []objectFile{{name: in.objects[0].name, text: text, mode: 0o600}}
	in.notes = append(in.notes, in.Path+" is under a SOPS MAC, so it is copied whole")
	return err
}

func splitObjects(r io.Reader) (files []objectFile, err error) {
	err = engine.Objects(r, func(doc *syntax.Document, o engine.Object) error {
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

// objectText is the author's, where that can stand alone. Else it is JSON, which every YAML reader reads alike.
func objectText(doc *syntax.Document, o engine.Object) ([]byte, error) {
	isWholeDocument := o.Node == doc.Root && doc.Dropped == 0
	// YAML readers differ on repeated keys, and do not know all of JSON's escapes.
	isReadAlike := len(doc.Overrides) == 0 && (!doc.JSON || !strings.Contains(doc.Text, `\`))
	if isWholeDocument && isReadAlike {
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
	kind := strings.TrimSuffix(strings.ToLower(o.Kind)+"."+group, ".")
	parts := []string{kind, o.Node.At("metadata", "namespace").Str(), name}
	identity := strings.Join(parts, "\x00")
	for i, part := range parts {
		parts[i] = forFileName(part)
	}
	safe := strings.Join(parts, "_")
	if strings.Join(parts, "\x00") != identity {
		safe += fmt.Sprintf("_%.6x", sha256.Sum256([]byte(identity)))
	}
	return safe
}

func forFileName(text string) string {
	const longest, allowed = 64, "abcdefghijklmnopqrstuvwxyz0123456789."
	orDash := func(r rune) rune {
		if strings.ContainsRune(allowed, r) {
			return r
		}
		return '-'
	}
	text = strings.ToLower(text[:min(len(text), longest)])
	return strings.TrimLeft(strings.Map(orDash, text), ".")
}

func (r *round) writeObjects() error {
	if err := os.MkdirAll(r.OutDir, 0o777); err != nil {
		return err
	}
	written := map[string]int{}
	for i := range r.inputs {
		for _, file := range r.inputs[i].objects {
			name := file.name
			written[name]++
			if written[name] > 1 {
				name = fmt.Sprintf("%s~%d", name, written[name])
				note := fmt.Sprintf("%s has an object that is there already; this one is written as %s.yaml", r.inputs[i].Path, name)
				r.result.Notes = append(r.result.Notes, note)
			}
			if err := disk.Create(filepath.Join(r.OutDir, name+".yaml"), file.text, file.mode); err != nil {
				return err
			}
		}
	}
	return nil
}
