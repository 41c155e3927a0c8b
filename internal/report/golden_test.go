package report_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/report"
)

var update = flag.Bool("update", false, "rewrite the reports in testdata")

func write(t *testing.T, c *report.Comparison, format string) string {
	t.Helper()
	var out strings.Builder
	if err := c.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSamplesReadAsRecorded(t *testing.T) {
	formats := map[string]string{".txt": "text", ".md": "markdown", ".json": "json"}
	samples := map[string]*report.Comparison{
		"small.txt": smallChange(), "mixed.json": mixedChange(),
		"mixed.txt": mixedChange(), "mixed.md": mixedChange(),
		"upgrade.txt": chartUpgrade(), "upgrade.md": chartUpgrade(),
	}
	for name, c := range samples {
		file := filepath.Join("testdata", name)
		got := write(t, c, formats[filepath.Ext(name)])
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); -update records it:\n%s", name, err, got)
		}
	}
}
