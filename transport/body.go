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
func (b budget) readBody(r *http.Request) (intact *http.Request, data []byte, room *lease, err error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), smallBody)+bytes.MinRead))
	room, err = b.fill(buffer, r)
	if err != nil {
		room.end()
		r.Body.Close()
		return nil, nil, nil, err
	}
	copied := *r
	if buffer.Len() > maxBody {
		copied.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(buffer, r.Body), r.Body}
		return &copied, nil, room, nil
	}
	r.Body.Close()
	copied.Body = open(buffer.Bytes(), room)
	return &copied, buffer.Bytes(), room, nil
}

// fill asks for room only once a body has proved large, so that a client cannot take any by a header alone.
func (b budget) fill(buffer *bytes.Buffer, r *http.Request) (*lease, error) {
	_, err := buffer.ReadFrom(io.LimitReader(r.Body, smallBody+1))
	if err != nil || buffer.Len() <= smallBody {
		return nil, err
	}
	size := r.ContentLength
	if size < int64(buffer.Len()) {
		size = maxBody
	}
	room, err := b.hold(r.Context(), size)
	if err != nil {
		return nil, err
	}
	rest := maxBody + 1 - buffer.Len()
	_, err = buffer.ReadFrom(io.LimitReader(r.Body, int64(rest)))
	return room, err
}

// withBody returns a copy of the request with another body.
func withBody(r *http.Request, data []byte, room *lease) *http.Request {
	copied := r.Clone(r.Context())
	copied.Body = open(data, room)
	copied.ContentLength, copied.TransferEncoding = int64(len(data)), nil
	copied.Header.Del("Content-Length")
	// GetBody lets net/http send a request again, which is for the caller to allow.
	if r.GetBody != nil {
		copied.GetBody = func() (io.ReadCloser, error) { return open(data, nil), nil }
	}
	return copied
}

func open(data []byte, room *lease) io.ReadCloser {
	// net/http knows this type, and sends it in one packet with the headers.
	if room == nil {
		return io.NopCloser(bytes.NewReader(data))
	}
	return &largeBody{rest: data, room: room}
}

// largeBody lets go of its bytes and its room once it is sent, since the server's answer may take long.
type largeBody struct {
	rest []byte
	room *lease
}

func (b *largeBody) Read(buffer []byte) (int, error) {
	count := copy(buffer, b.rest)
	b.rest = b.rest[count:]
	if len(b.rest) > 0 {
		return count, nil
	}
	b.rest = nil
	b.room.end()
	return count, io.EOF
}

func (b *largeBody) Close() error {
	b.room.end()
	return nil
}
