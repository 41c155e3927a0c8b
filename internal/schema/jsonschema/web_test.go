package jsonschema

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/fetch"
)

func TestDownloadsAreRetriedCachedAndBounded(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch count := requests.Add(1); {
		case r.URL.Path == "/slow-example-v1.json":
			<-r.Context().Done()
		case r.URL.Path != "/widget-example-v1.json":
			http.NotFound(w, r)
		case count < fetch.Attempts:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = w.Write([]byte(`{"type": "object"}`))
		}
	}))
	defer site.Close()
	finder, err := New([]string{site.URL + "/{{.ResourceKind}}{{.KindSuffix}}.json?token=hunter2"}, "1.34")
	if err != nil {
		t.Fatal(err)
	}
	finder.web.Pause = 0
	for range 2 {
		if data, err := finder.Find("example.com", "v1", "Widget"); string(data) != `{"type":"object"}` || requests.Load() != fetch.Attempts {
			t.Errorf("%s, %v after %d requests", data, err, requests.Load())
		}
	}
	for _, kind := range []string{"Other", "../Widget"} {
		if data, err := finder.Find("example.com", "v1", kind); data != nil || err != nil {
			t.Errorf("%s gives %s, %v", kind, data, err)
		}
	}
	finder.web.Timeout = 20 * time.Millisecond
	if _, err := finder.Find("example.com", "v1", "Slow"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
