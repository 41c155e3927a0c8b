package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/workspace"
)

// greeting is the little of the parameters of initialize that matters. An oddity in the rest must not keep the server from starting.
type greeting struct {
	RootURI          *uri.URI                   `json:"rootUri"`
	WorkspaceFolders []protocol.WorkspaceFolder `json:"workspaceFolders"`
	Capabilities     struct {
		General struct {
			PositionEncodings []protocol.PositionEncodingKind `json:"positionEncodings"`
		} `json:"general"`
		Workspace struct {
			Watching struct {
				IsDynamic bool `json:"dynamicRegistration"`
			} `json:"didChangeWatchedFiles"`
			Edits struct {
				HaveVersions bool `json:"documentChanges"`
			} `json:"workspaceEdit"`
		} `json:"workspace"`
	} `json:"capabilities"`
}

func (s *server) initialize(ctx context.Context, _ snapshot, g greeting) (protocol.InitializeResult, error) {
	var roots []string
	for _, folder := range g.WorkspaceFolders {
		roots = append(roots, pathOf(folder.URI))
	}
	if g.RootURI != nil {
		roots = append(roots, pathOf(*g.RootURI))
	}
	roots = slices.DeleteFunc(roots, func(root string) bool { return root == "" })
	s.knowsVersions = g.Capabilities.Workspace.Edits.HaveVersions
	for i, root := range roots {
		roots[i] = disk.RealPath(root)
	}
	s.workspace = workspace.New(s.options, roots)
	s.canWatch = g.Capabilities.Workspace.Watching.IsDynamic

	s.encoding = encoding(protocol.PositionEncodingKindUTF16)
	if slices.Contains(g.Capabilities.General.PositionEncodings, protocol.PositionEncodingKindUTF8) {
		s.encoding = encoding(protocol.PositionEncodingKindUTF8)
	}
	s.checker = checker{server: s, wakeUp: make(chan struct{}, 1)}
	s.work.Go(func() { s.checker.run(ctx) })

	return protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "kubetrue", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKind(s.encoding),
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindIncremental),
				Save:      protocol.Boolean(true),
			},
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, fixAll}},
			CompletionProvider: &protocol.CompletionOptions{},
			HoverProvider:      protocol.Boolean(true),
			DefinitionProvider: protocol.Boolean(true),
		},
	}, nil
}

// watchFiles asks for all, since a chart or a generator may read any.
func (s *server) watchFiles() {
	const registration = `{"registrations":[{"id":"files","method":"workspace/didChangeWatchedFiles","registerOptions":{"watchers":[{"globPattern":"**/*"}]}}]}`
	if s.canWatch {
		s.send(jsonrpc2.AppendCall(nil, jsonrpc2.NewStringID("watch"), "client/registerCapability", []byte(registration)))
	}
}
