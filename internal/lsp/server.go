// Package lsp is the language server: messages in, and calls to a workspace.Workspace. It writes no file.
package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/workspace"
)

// server has one client.
type server struct {
	options project.Options
	version string
	out     io.Writer
	writing sync.Mutex

	// These are set by initialize, before any other work starts.
	workspace     *workspace.Workspace
	encoding      encoding
	canWatch      bool
	knowsVersions bool

	documents documents
	checker   checker
	// requests has a context.CancelFunc for each that is under way.
	requests sync.Map
	work     sync.WaitGroup

	isShutDown bool
}

// ErrNoShutdown is the error of a client that has left without asking first.
var ErrNoShutdown = errors.New("the editor has left without a shutdown")

// Serve talks to one editor until that leaves.
func Serve(in io.Reader, out io.Writer, options project.Options, version string) error {
	s := &server{options: options, version: version, out: out}
	s.options.Notify = func(note string) { s.log(protocol.MessageTypeInfo, note) }
	ctx, cancel := context.WithCancel(context.Background())
	err := s.listen(ctx, bufio.NewReader(in))

	cancel()
	s.work.Wait()
	if s.workspace != nil {
		s.workspace.Close()
	}
	if err == nil && !s.isShutDown {
		return ErrNoShutdown
	}
	return err
}

func (s *server) listen(ctx context.Context, in *bufio.Reader) error {
	for {
		frame, err := readFrame(in)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}

		message, err := jsonrpc2.DecodeMessage(frame)
		switch message := message.(type) {
		case *jsonrpc2.Call:
			s.answer(ctx, message)
		case *jsonrpc2.Notification:
			if message.Method() == "exit" {
				return nil
			}
			s.guard(func() error { return s.hear(message) })
		default:
			if err != nil {
				s.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.ParseError, "this is no JSON-RPC message"))
			}
		}
	}
}

// attempt turns a panic into an error.
func attempt(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// guard is attempt for work whose failure nobody waits for.
func (s *server) guard(work func() error) {
	if err := attempt(work); err != nil {
		s.log(protocol.MessageTypeError, err.Error())
	}
}

// request is a call with the texts as they were when it came.
type request struct {
	snapshot
	params jsonrpc2.RawMessage
}

// handler gives a result as JSON.
type handler func(context.Context, request) ([]byte, error)

func typed[Params, Result any](handle func(context.Context, snapshot, Params) (Result, error)) handler {
	return func(ctx context.Context, r request) ([]byte, error) {
		var params Params
		if err := protocol.Unmarshal(r.params, &params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "the parameters do not fit this method")
		}
		result, err := handle(ctx, r.snapshot, params)
		if err != nil {
			return nil, err
		}
		return protocol.Marshal(result)
	}
}

func (s *server) handlerOf(method string) handler {
	switch method {
	case "textDocument/codeAction":
		return typed(s.codeActions)
	case "textDocument/completion":
		return typed(s.complete)
	case "textDocument/hover":
		return typed(s.hover)
	case "textDocument/definition":
		return typed(s.definition)
	}
	return nil
}

// The protocol's own error codes.
const (
	notInitialized jsonrpc2.Code = -32002
	cancelled      jsonrpc2.Code = -32800
)

func (s *server) answer(ctx context.Context, call *jsonrpc2.Call) {
	id, r := call.ID(), request{s.documents.snapshot(), call.Params()}
	handle := s.handlerOf(call.Method())
	switch {
	case call.Method() == "initialize" && s.workspace == nil:
		s.run(ctx, id, typed(s.initialize), r)
	case s.workspace == nil:
		s.reply(id, nil, jsonrpc2.NewError(notInitialized, "initialize must come first"))
	case call.Method() == "shutdown":
		s.isShutDown = true
		s.reply(id, []byte("null"), nil)
	case handle == nil:
		s.reply(id, nil, jsonrpc2.NewError(jsonrpc2.MethodNotFound, "there is no such method"))
	default:
		ctx, cancel := context.WithCancel(ctx)
		s.requests.Store(id, cancel)
		s.work.Go(func() {
			defer cancel()
			defer s.requests.Delete(id)
			s.run(ctx, id, handle, r)
		})
	}
}

func (s *server) run(ctx context.Context, id jsonrpc2.ID, handle handler, r request) {
	var result []byte
	err := attempt(func() (err error) {
		result, err = handle(ctx, r)
		return err
	})
	if err != nil && ctx.Err() != nil {
		err = jsonrpc2.NewError(cancelled, "it was cancelled")
	}
	s.reply(id, result, err)
}

func (s *server) hear(n *jsonrpc2.Notification) error {
	if s.workspace == nil {
		return nil
	}
	switch n.Method() {
	case "initialized":
		s.watchFiles()
	case "textDocument/didOpen":
		return take(n, s.didOpen)
	case "textDocument/didChange":
		return take(n, s.didChange)
	case "textDocument/didClose":
		return take(n, s.didClose)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
		s.workspace.Forget()
		s.documents.touch()
		s.checker.wake("")
	case "$/cancelRequest":
		return take(n, s.cancel)
	}
	return nil
}

func take[Params any](n *jsonrpc2.Notification, handle func(Params)) error {
	var params Params
	if err := protocol.Unmarshal(n.Params(), &params); err != nil {
		return fmt.Errorf("the parameters do not fit %s", n.Method())
	}
	handle(params)
	return nil
}

func (s *server) cancel(params protocol.CancelParams) {
	var id jsonrpc2.ID
	switch written := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(written))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(written))
	}
	if cancel, isUnderWay := s.requests.Load(id); isUnderWay {
		cancel.(context.CancelFunc)()
	}
}
