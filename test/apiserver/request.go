package apiserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// Response is the server's answer.
type Response struct {
	// Status is the HTTP status, or 0 for an object that kubectl could not have sent.
	Status int
	// Message says why the request was refused.
	Message  string
	Warnings []string
	// Body is the JSON of the stored object, or of a Status.
	Body []byte
}

// OK reports whether the request was accepted.
func (r Response) OK() bool { return r.Status >= 200 && r.Status < 300 }

func (r Response) String() string { return strings.TrimSpace(fmt.Sprint(r.Status, " ", r.Message)) }

// Object decodes the body. Numbers are json.Number, and so exact.
func (r Response) Object() map[string]any {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(r.Body))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return nil
	}
	return object
}

// Do sends one request as it is. The path may have a query.
func (s *Server) Do(t testing.TB, method, path, contentType string, body []byte) Response {
	t.Helper()
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := s.Client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	r := Response{Status: response.StatusCode}
	if r.Body, err = io.ReadAll(response.Body); err != nil {
		t.Fatal(err)
	}
	for _, warning := range response.Header.Values("Warning") {
		if text, err := strconv.Unquote(strings.TrimPrefix(warning, "299 - ")); err == nil {
			warning = text
		}
		r.Warnings = append(r.Warnings, warning)
	}
	if !r.OK() {
		r.Message, _ = r.Object()["message"].(string)
		if r.Message == "" {
			r.Message = string(r.Body)
		}
	}
	return r
}

// Get reads a path.
func (s *Server) Get(t testing.TB, path string) Response {
	t.Helper()
	return s.Do(t, http.MethodGet, path, "", nil)
}

// Kubectl runs the real kubectl against the server. The error holds what it wrote to stderr.
func (s *Server) Kubectl(t testing.TB, stdin []byte, args ...string) (stdout string, err error) {
	t.Helper()
	cmd := exec.Command(KubectlPath(t), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.Kubeconfig, "KUBECACHEDIR="+s.file("kubectl-cache"), "KUBERC=off")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), err
}
