package lsp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxFrame is above the largest document, as JSON.
const maxFrame = 256 << 20

// readFrame looks for the length anywhere in a line, so that it finds the next message after a malformed one. The library's reader does not.
func readFrame(in *bufio.Reader) ([]byte, error) {
	const header = "content-length:"
	length := -1
	for {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		text := strings.ToLower(string(line))
		if at := strings.LastIndex(text, header); at >= 0 {
			length, _ = strconv.Atoi(strings.TrimSpace(text[at+len(header):])) // with 0, the empty frame gets its error
		}
		if length >= 0 && strings.TrimSpace(text) == "" {
			break
		}
	}

	if length > maxFrame {
		return nil, nil
	}
	frame := make([]byte, length)
	_, err := io.ReadFull(in, frame)
	return frame, err
}

// send drops a failure, since the end of the input will follow it.
func (s *server) send(message []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, _ = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(message), message)
}

func (s *server) reply(id jsonrpc2.ID, result []byte, err error) {
	s.send(jsonrpc2.AppendResponse(nil, id, result, err))
}

func notify[Params any](s *server, method string, params Params) {
	if text, err := protocol.Marshal(params); err == nil {
		s.send(jsonrpc2.AppendNotification(nil, method, text))
	}
}

func (s *server) log(kind protocol.MessageType, message string) {
	notify(s, "window/logMessage", protocol.LogMessageParams{Type: kind, Message: strings.ToValidUTF8(message, "\ufffd")})
}
