package remote

import (
	"bytes"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func checkChart(data []byte) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return fetch.Bad.Because("the answer is no chart archive that Helm can read")
	}
	for _, file := range files {
		if file.Name == "Chart.yaml" {
			return nil
		}
	}
	return fetch.Bad.Because("the archive has no Chart.yaml")
}

// checkFile keeps out the page of a login, a proxy or a web viewer.
func checkFile(address string, data []byte) error {
	text, _, _ := syntax.Decode(data) // a generator's file need not be text
	text = strings.TrimPrefix(text, "\ufeff")
	start := strings.ToLower(syntax.Clip(strings.TrimSpace(text), 1024))
	isMarkup := strings.HasPrefix(start, "<") && !strings.HasPrefix(start, "<<")
	isWholePage := isMarkup && (strings.Contains(start, "<html") || strings.Contains(start, "<!doctype html"))

	// A generator may put any markup into a ConfigMap.
	wantsObjects := fetch.IsNamed(address, ".yaml", ".yml", ".json")
	wantsPage := fetch.IsNamed(address, ".html", ".htm", ".xhtml")
	if isMarkup && wantsObjects || isWholePage && !wantsPage {
		return fetch.Bad.Because("the answer is an HTML page, and not the file")
	}
	return nil
}
