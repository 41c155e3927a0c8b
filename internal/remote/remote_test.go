package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/test/tools"
)

// newStore gives one with an empty cache, and the count of its notes.
func newStore(t *testing.T, timeout time.Duration) (*Store, *atomic.Int32) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	notes := new(atomic.Int32)
	client := fetch.New(func(note string) {
		notes.Add(1)
		if strings.Contains(strings.ToUpper(note), "CANARY") {
			t.Error(note)
		}
	})
	client.Timeout, client.Pause = timeout, 0
	store := New(client, func(string) {})
	t.Cleanup(store.Close)
	return store, notes
}

func serve(t *testing.T, handler http.HandlerFunc) (host string) {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return site.Listener.Addr().String()
}

// ways asks a host for a thing of some name, by each protocol.
var ways = map[string]func(ctx context.Context, s *Store, host, name string) error{
	"file": func(ctx context.Context, s *Store, host, name string) error {
		_, err := s.File(ctx, "http://me:CANARY@"+host+"/"+name+".yaml?token=CANARY")
		return err
	},
	"index": func(ctx context.Context, s *Store, host, name string) error {
		_, err := s.Chart(ctx, "http://me:CANARY@"+host+"/"+name, "shop", render.Versions{Range: "1.0.0"})
		return err
	},
	"registry": func(ctx context.Context, s *Store, host, name string) error {
		_, err := s.Chart(ctx, "oci://"+host+"/team", name, render.Versions{Range: "1.0.0"})
		return err
	},
	"git": func(ctx context.Context, s *Store, host, name string) error {
		_, err := s.Checkout(ctx, "http://me:CANARY@"+host+"/"+name+".git", "main")
		return err
	},
}

func TestOnlyARefusalIsExcused(t *testing.T) {
	for way, ask := range ways {
		for status, isRefusal := range map[int]bool{200: false, 400: false, 404: way == "git", 410: false, 401: true, 403: true, 429: true, 500: true, 503: true} {
			t.Run(fmt.Sprint(way, status), func(t *testing.T) {
				store, notes := newStore(t, time.Minute)
				host := serve(t, func(w http.ResponseWriter, _ *http.Request) {
					http.Error(w, "<html>CANARY: couldn't find remote ref</html>", status)
				})
				for _, name := range []string{"one", "two"} {
					err := ask(t.Context(), store, host, name)
					isExcused := render.CauseOfDownload(err) == render.Unavailable
					if err == nil || isExcused != isRefusal || strings.Contains(strings.ToUpper(err.Error()), "CANARY") {
						t.Errorf("excused is %t: %v", isExcused, err)
					}
				}
				if count := notes.Load(); count > 1 || (count == 1) != isRefusal {
					t.Errorf("%d notes", count)
				}
			})
		}
	}
}

func silence(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func trickle(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
	w.Header().Set("Docker-Content-Digest", "sha256:"+strings.Repeat("0", 64))
	w.Header().Set("Content-Length", "1000000")
	for r.Context().Err() == nil {
		_, _ = w.Write([]byte(" "))
		_ = http.NewResponseController(w).Flush()
		time.Sleep(5 * time.Millisecond)
	}
}

// The site's Close waits for its handlers, so this also shows that no child of git keeps its connection.
func TestAStalledHostIsAskedOnce(t *testing.T) {
	for way, ask := range ways {
		for manner, stall := range map[string]http.HandlerFunc{"silence": silence, "trickle": trickle} {
			t.Run(way+" "+manner, func(t *testing.T) {
				store, notes := newStore(t, 300*time.Millisecond)
				var requests atomic.Int32
				host := serve(t, func(w http.ResponseWriter, r *http.Request) {
					requests.Add(1)
					stall(w, r)
				})
				for _, name := range []string{"one", "two", "three"} {
					err := ask(t.Context(), store, host, name)
					if render.CauseOfDownload(err) != render.Unavailable || !strings.Contains(fmt.Sprint(err), "timed out") {
						t.Error(err)
					}
				}
				if requests.Load() > 1 || notes.Load() != 1 {
					t.Errorf("%d requests and %d notes", requests.Load(), notes.Load())
				}
			})
		}
	}
}

func TestACancelledRunBlamesNoHost(t *testing.T) {
	for way, ask := range ways {
		store, notes := newStore(t, time.Minute)
		ctx, cancel := context.WithCancel(t.Context())
		host := serve(t, func(w http.ResponseWriter, r *http.Request) {
			cancel()
			silence(w, r)
		})
		if err := ask(ctx, store, host, "one"); !errors.Is(err, context.Canceled) || notes.Load() > 0 {
			t.Errorf("%s: %v, with %d notes", way, err, notes.Load())
		}
	}
}

// slowWriter takes 20 ms for each 8 KiB.
type slowWriter struct{ http.ResponseWriter }

func (w slowWriter) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, 8<<10) {
		time.Sleep(20 * time.Millisecond)
		if _, err := w.ResponseWriter.Write(piece); err != nil {
			return 0, err
		}
		_ = http.NewResponseController(w.ResponseWriter).Flush()
	}
	return len(data), nil
}

func TestASlowDownloadMayOutlastTheTimeout(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil {
		tools.Missing(t, "git")
	}
	// Git tells of its progress only once a second.
	store, _ := newStore(t, 3*time.Second)
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	dir := t.TempDir()
	tools.Write(t, dir, "large.git/noise", string(noise))
	tools.Commit(t, filepath.Join(dir, "large.git"))
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/noise" {
			_, _ = slowWriter{w}.Write(noise)
			return
		}
		backend.ServeHTTP(slowWriter{w}, r)
	})

	var group sync.WaitGroup
	group.Go(func() {
		file, err := store.File(t.Context(), "http://"+host+"/noise")
		if err != nil || file.Raw != string(noise) {
			t.Errorf("the file: %v", err)
		}
	})
	checkout, err := store.Checkout(t.Context(), "http://"+host+"/large.git", "")
	if data, _ := os.ReadFile(filepath.Join(checkout, "noise")); string(data) != string(noise) {
		t.Errorf("the checkout: %v", err)
	}
	group.Wait()
}

func TestABadEntryInTheCacheIsAMiss(t *testing.T) {
	store, _ := newStore(t, time.Minute)
	site := "http://" + serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	cache.Write("charts", site+"/shop 1.0.0", []byte("<html></html>"))
	cache.Write("files", site+"/bad.yaml", []byte("<html></html>"))
	cache.Write("files", site+"/good.yaml", []byte("a: b"))
	if _, err := store.Chart(t.Context(), site, "shop", render.Versions{Range: "1.0.0"}); err == nil {
		t.Error("a page serves as a chart")
	}
	if _, err := store.File(t.Context(), site+"/bad.yaml"); err == nil {
		t.Error("a page serves as a file")
	}
	if _, err := store.File(t.Context(), site+"/good.yaml"); err != nil {
		t.Error(err)
	}
}

func TestMarkupIsBadOnlyWhereItCannotBeMeant(t *testing.T) {
	for _, c := range []struct {
		name, text string
		isBad      bool
	}{
		{"a.yaml", "\ufeff\n <!DOCTYPE html>", true},
		{"a.yml?raw=1", "<h1>Sign in</h1>", true},
		{"a.json", `<?xml version="1.0"?><Error/>`, true},
		{"patch", "<!-- portal -->\n<HTML>", true},
		{"a.yaml", "<<: {kind: ConfigMap}\ndata: {page: <html>}", false},
		{"index.html", "<!DOCTYPE html>", false},
		{"logback.xml", `<?xml version="1.0"?><configuration/>`, false},
	} {
		if err := checkFile("http://example.test/"+c.name, []byte(c.text)); (err != nil) != c.isBad {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
