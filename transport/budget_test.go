package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
)

// These tests run on a clock that is not real, and so cannot use sockets.

// echo stands for a server. It never reads a write with the query "deaf", and never answers one with "mute".
type echo struct{}

func (echo) RoundTrip(r *http.Request) (*http.Response, error) {
	answer := []byte(`{"major":"1","minor":"34","gitVersion":"v1.34.0"}`)
	if r.Body != nil && r.URL.RawQuery != "deaf" {
		answer, _ = io.ReadAll(r.Body)
	}
	if r.URL.RawQuery != "" {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(string(answer)))}, nil
}

func configMap(size int) io.Reader {
	return strings.NewReader(`{"metadata":{"name":"a"},"data":{"b":"` + strings.Repeat("x", size) + `","a":1}}`)
}

func put(ctx context.Context, to http.RoundTripper, query string, body io.Reader) error {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "https://cluster.test/api/v1/namespaces/default/configmaps?"+query, body)
	request.Header.Set("Content-Type", "application/json")
	response, err := to.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); !strings.HasSuffix(string(answer), `"a":"1"}}`) {
		return errors.New("it is not repaired")
	}
	return nil
}

// stalling gives a body that stops after some bytes, until the context ends.
func stalling(ctx context.Context, size int64) io.Reader {
	never, writer := io.Pipe()
	context.AfterFunc(ctx, func() { _ = writer.CloseWithError(ctx.Err()) })
	return io.MultiReader(io.LimitReader(configMap(int(size)), size), never)
}

func TestSlowPeersStarveNoWrite(t *testing.T) {
	const large = 2 << 20
	for name, c := range map[string]struct {
		query string
		body  func(context.Context) io.Reader
		delay time.Duration
	}{
		"a client that sends little":   {"", func(ctx context.Context) io.Reader { return stalling(ctx, 100) }, 0},
		"a client that stops half way": {"", func(ctx context.Context) io.Reader { return stalling(ctx, large/2) }, 2 * leaseTime},
		"a server that does not read":  {"deaf", func(context.Context) io.Reader { return configMap(large) }, leaseTime},
		"a server that never answers":  {"mute", func(context.Context) io.Reader { return configMap(large) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				repairer := New(echo{}, Options{})
				for range 20 {
					go func() { _ = put(t.Context(), repairer, c.query, c.body(t.Context())) }()
				}
				synctest.Wait()
				start := time.Now()
				if err := put(t.Context(), repairer, "", configMap(10)); err != nil || time.Since(start) > 0 {
					t.Errorf("a small write takes %s: %v", time.Since(start), err)
				}
				if err := put(t.Context(), repairer, "", configMap(large)); err != nil || time.Since(start) != c.delay {
					t.Errorf("a large write takes %s: %v", time.Since(start), err)
				}
			})
		})
	}
}

func TestAWaitingWriteEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		repairer := New(echo{}, Options{}).(*repairer)
		for lane, size := range map[*semaphore.Weighted]int64{repairer.budget.held: maxHeld, repairer.budget.largeInRepair: maxLargeInRepair} {
			if !lane.TryAcquire(size) {
				t.Fatal("room was not given back")
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			if err := put(ctx, repairer, "", configMap(2*smallBody)); !errors.Is(err, context.DeadlineExceeded) {
				t.Error(err)
			}
			cancel()
			lane.Release(size)
		}
		if !repairer.budget.held.TryAcquire(maxHeld) {
			t.Error("room was not given back")
		}
	})
}
