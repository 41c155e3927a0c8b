package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// waitedFor asks some hosts for 20 things each, one after the other, on a clock that is not real.
func waitedFor(t *testing.T, hosts int, network roundTripper) (waited time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		client := New(func(string) {}).HTTP(network)
		start := time.Now()
		for i := range hosts * 20 {
			request, _ := http.NewRequest(http.MethodGet, fmt.Sprintf("http://%d.example.test/%d", i%hosts, i), nil)
			_, err := Read(client, request, 1)
			if _, isOurs := errors.AsType[*Error](err); !isOurs || KindOf(err) != Unavailable {
				t.Errorf("request %d: %v", i, err)
			}
		}
		waited = time.Since(start)
	})
	return waited
}

func TestSilentHostsShareOneWait(t *testing.T) {
	waited := waitedFor(t, 5, func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	})
	if waited < 15*time.Second || waited > 33*time.Second {
		t.Errorf("five hosts cost %s", waited)
	}
}

func TestASlowFailureIsAStall(t *testing.T) {
	const delay = 10 * time.Second
	waited := waitedFor(t, 1, func(*http.Request) (*http.Response, error) {
		time.Sleep(delay)
		return &http.Response{StatusCode: http.StatusGatewayTimeout, Body: http.NoBody}, nil
	})
	if waited != delay {
		t.Errorf("the gateway costs %s", waited)
	}
}
