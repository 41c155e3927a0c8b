package mutants

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rules/cel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/test/tools"
)

// Versions are those of the servers on record.
var Versions = []string{"1.23", "1.25", "1.29", "1.31", "1.33", "1.34"}

// Family is the mutants of one seed. The first is the seed itself.
type Family struct {
	Mutants []Mutant
	// Refused has a server's verdict on each. It is nil where the record has none.
	Refused []bool
	// id changes with the seed, with the schema, and with the way that mutants are made.
	id string
}

// Record is the project's own seeds for one server.
type Record struct {
	Families []Family
	// CRD defines the custom seed.
	CRD    string
	Engine engine.Engine
	path   string
}

func testdata(t testing.TB) string {
	return filepath.Join(tools.Root(t), "internal/rules/mutants/testdata")
}

// Load makes the mutants, and reads the verdicts that there are.
func Load(t testing.TB, version string) *Record {
	t.Helper()
	r := &Record{CRD: tools.Read(t, testdata(t), "gadget-crd.yaml"), path: filepath.Join(testdata(t), "verdicts", version+".txt")}
	known := r.CRD
	if version == "1.23" { // it drops the CRD's rules
		known = strings.ReplaceAll(known, "x-kubernetes-validations", "x-dropped")
	}
	r.Engine = NewEngine(t, version, known)
	verdicts := readVerdicts(r.path)
	seeds, _ := filepath.Glob(filepath.Join(testdata(t), "seeds", "*.yaml"))
	for _, file := range seeds {
		for _, seed := range tools.Documents(tools.Read(t, file)) {
			mutants, err := Of(seed, r.Engine.Release, r.Engine.Catalog)
			if err != nil {
				t.Fatal(err)
			}
			if mutants != nil {
				family := Family{Mutants: mutants, id: idOf(mutants)}
				family.Refused = unpack(verdicts[family.id], len(mutants))
				r.Families = append(r.Families, family)
			}
		}
	}
	return r
}

func idOf(mutants []Mutant) string {
	hash := sha256.New()
	_, _ = io.WriteString(hash, mutants[0].JSON()) // a hash takes everything
	for _, m := range mutants {
		_, _ = io.WriteString(hash, m.Change)
	}
	return fmt.Sprintf("%s-%.4x", mutants[0].Change, hash.Sum(nil))
}

// The record has a line for each family: its id, and a bit for each mutant in base64.
func readVerdicts(path string) map[string][]byte {
	text, _ := os.ReadFile(path) // without it, no family has verdicts
	verdicts := map[string][]byte{}
	for line := range strings.Lines(string(text)) {
		id, bits, _ := strings.Cut(strings.TrimSpace(line), " ")
		verdicts[id], _ = base64.StdEncoding.DecodeString(bits) // nor has one whose line is damaged
	}
	return verdicts
}

func unpack(bits []byte, count int) (refused []bool) {
	if len(bits) != (count+7)/8 {
		return nil
	}
	for i := range count {
		refused = append(refused, bits[i/8]>>(i%8)&1 == 1)
	}
	return refused
}

// Save writes the verdicts of all families.
func (r *Record) Save(t testing.TB) {
	t.Helper()
	var text strings.Builder
	for _, family := range r.Families {
		bits := make([]byte, (len(family.Refused)+7)/8)
		for i, refused := range family.Refused {
			if refused {
				bits[i/8] |= 1 << (i % 8)
			}
		}
		fmt.Fprintln(&text, family.id, base64.StdEncoding.EncodeToString(bits))
	}
	tools.Write(t, "", r.path, text.String())
}

// NewEngine is the command's, without a process for each document.
func NewEngine(t testing.TB, version string, crds ...string) engine.Engine {
	t.Helper()
	release, err := schema.ParseRelease(version)
	if err != nil {
		t.Fatal(err)
	}
	e := engine.Engine{Release: release, Catalog: &schema.Catalog{}, Passes: engine.Passes(cel.NewPass())}
	e.Catalog.Add(engine.CRDs(strings.Join(crds, "\n---\n"))...)
	return e
}
