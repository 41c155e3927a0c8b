package transport

import (
	"bytes"
	"io"
	"net/http"
)

// maxBody is the largest body that the server takes.
const maxBody = 3 << 20

// readBody takes the body into memory, and returns a request that still has all
// of it. If the body turns out too large to be repaired, data is nil.
func readBody(r *http.Request) (intact *http.Request, data []byte, err error) {
	buffer := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r.Body, maxBody+1)); err != nil {
		r.Body.Close()
		return nil, nil, err
	}
	copied := *r
	if buffer.Len() > maxBody {
		copied.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(buffer, r.Body), r.Body}
		return &copied, nil, nil
	}
	r.Body.Close()
	copied.Body = io.NopCloser(bytes.NewReader(buffer.Bytes()))
	return &copied, buffer.Bytes(), nil
}

// withBody returns a copy of the request with another body.
func withBody(r *http.Request, data []byte) *http.Request {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	copied := r.Clone(r.Context())
	copied.Body, _ = open()
	copied.ContentLength, copied.TransferEncoding = int64(len(data)), nil
	copied.Header.Del("Content-Length")
	// GetBody lets net/http send a request again, which is for the caller to allow.
	if r.GetBody != nil {
		copied.GetBody = open
	}
	return copied
}
