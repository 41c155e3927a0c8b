package server_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// Each object trips one rule of the server, or is a near miss. A comment on its first line names it.
func TestObjectsForSingleRules(t *testing.T) {
	files, _ := filepath.Glob("testdata/parity/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no objects")
	}
	s := apiserver.Shared(t, newest)
	for _, file := range files {
		text := tools.Read(t, file)
		e := newEngine(t, newest)
		for _, document := range tools.Documents(text) {
			answer, result := s.Create(t, []byte(document)), judge(t, e, document)
			// An empty certificate, of which the server warns too, is the usual place for one that a controller fills in.
			needsWarning := answer.Warnings != nil && !strings.Contains(document, "tls.crt: ''")
			if answer.OK() != (firstError(result) == nil) || needsWarning && result.Findings == nil {
				t.Errorf("the server says %.300v %q, and we say %+v to\n%s", answer, answer.Warnings, result.Findings, document)
			}
		}
	}
}
