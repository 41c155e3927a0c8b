package jsonschema

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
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

func TestOnlyASchemaIsTakenForOne(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(r.URL.Query().Get("answer")))
	}))
	defer site.Close()
	finder, _ := New(nil, "")
	for _, c := range []struct {
		name, answer string
		isSchema     bool
	}{
		{"a.json", `{"type": "object"}`, true},
		{"a.json", `{}`, true},
		{"a.yaml", "type: object", true},
		{"a.json", "type: error", false},
		{"a.json", "<html><title>Error: sign in</title></html>", false},
		{"a.yaml", "<html><title>Error: sign in</title></html>", false},
		{"a.json", `{"message": "slow down"}`, false},
		{"a.json", "null", false},
		{"a.json", "", false},
	} {
		address := site.URL + "/" + c.name + "?answer=" + url.QueryEscape(c.answer)
		cache.Write("schemas", address, []byte(`{"<title>Error":"stale"}`))
		data, err := finder.download(address)
		isRight := c.isSchema && err == nil || !c.isSchema && fetch.KindOf(err) == fetch.Bad
		if !isRight || strings.Contains(string(data), "stale") {
			t.Errorf("%+v gives %s, %v", c, data, err)
		}
	}
}
