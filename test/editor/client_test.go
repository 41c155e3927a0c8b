// Package editor_test talks to `kubetrue lsp` as an editor does, and through a real one.
package editor_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/kubetrue/kubetrue/test/tools"
	"go.lsp.dev/uri"
)

const patience = 30 * time.Second

// message has all that either side sends.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Code int }
}

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   uri.URI
	Range span
}

type diagnostic struct {
	Range              span
	Code               json.RawMessage
	Message            string
	RelatedInformation []struct{ Location location }
}

type textEdit struct {
	Range   span
	NewText string
}

type action struct {
	Title, Kind string
	IsPreferred bool
	Edit        struct{ Changes map[uri.URI][]textEdit }
}

type object = map[string]any

// client is an editor with one folder.
type client struct {
	t       testing.TB
	dir     string
	process *exec.Cmd
	in      io.WriteCloser
	heard   chan message
	// isUTF8 is set where columns count bytes.
	isUTF8  bool
	counter int
	// texts and shown are by the name of a file.
	texts map[string]string
	shown map[string][]diagnostic
	// settings is the answer to workspace/configuration.
	settings []object
}

// start runs kubetrue in a new folder with some files.
func start(t testing.TB, files map[string]string, encodings ...string) *client {
	dir := t.TempDir()
	// Without a repository, the search for overlays would reach the other temporary folders.
	tools.Must(t, exec.Command("git", "init", "--quiet", dir))
	for name, text := range files {
		tools.Write(t, dir, name, text)
	}
	return connect(t, dir, exec.Command(tools.Kubetrue(t), "lsp", "--kube-version", "1.34"), encodings...)
}

func connect(t testing.TB, dir string, process *exec.Cmd, encodings ...string) *client {
	c := &client{t: t, dir: dir, process: process, heard: make(chan message, 1000), texts: map[string]string{}, shown: map[string][]diagnostic{}}
	process.Dir, process.Stderr = dir, os.Stderr
	c.in, _ = process.StdinPipe()
	out, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = c.in.Close()
		_ = process.Wait() // a test of the exit has asked already
	})
	go c.listen(bufio.NewReader(out))

	var answer struct {
		Capabilities struct{ PositionEncoding string }
	}
	capabilities := object{"general": object{"positionEncodings": encodings}, "workspace": object{"configuration": true}}
	c.call("initialize", object{"rootUri": uri.File(dir), "capabilities": capabilities}, &answer)
	c.isUTF8 = answer.Capabilities.PositionEncoding == "utf-8"
	c.notify("initialized", object{})
	return c
}

func (c *client) listen(out *bufio.Reader) {
	defer close(c.heard)
	for {
		header, err := textproto.NewReader(out).ReadMIMEHeader()
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		var m message
		if err != nil || json.NewDecoder(io.LimitReader(out, int64(length))).Decode(&m) != nil {
			return
		}
		c.heard <- m
	}
}

func (c *client) sendText(text string) {
	if _, err := fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(text), text); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) send(m object) {
	m["jsonrpc"] = "2.0"
	text, _ := json.Marshal(m)
	c.sendText(string(text))
}

func (c *client) notify(method string, params object) {
	c.send(object{"method": method, "params": params})
}

type publication struct {
	URI         uri.URI
	Version     int
	Diagnostics []diagnostic
}

// next gives the next message, and notes the diagnostics in it.
func (c *client) next() (m message, p publication) {
	select {
	case heard, isAlive := <-c.heard:
		if !isAlive {
			c.t.Fatal("the server has ended")
		}
		m = heard
	case <-time.After(patience):
		c.t.Fatalf("gave up waiting; the editor shows %+v", c.shown)
	}
	switch {
	case m.Method == "textDocument/publishDiagnostics":
		_ = json.Unmarshal(m.Params, &p)
		c.shown[c.nameOf(p.URI)] = p.Diagnostics
	case m.Method == "workspace/configuration":
		c.send(object{"id": m.ID, "result": c.settings})
	case m.Method != "" && m.ID != nil:
		c.send(object{"id": m.ID, "result": nil})
	}
	return m, p
}

// call gives the code of an error, or 0.
func (c *client) call(method string, params object, result any) (code int) {
	c.counter++
	id := strconv.Itoa(c.counter)
	c.send(object{"id": c.counter, "method": method, "params": params})
	for {
		m, _ := c.next()
		switch {
		case m.Method != "" || string(m.ID) != id:
		case m.Error != nil:
			return m.Error.Code
		default:
			if err := json.Unmarshal(m.Result, result); err != nil {
				c.t.Fatal(err)
			}
			return 0
		}
	}
}

func (c *client) uriOf(name string) uri.URI { return uri.File(filepath.Join(c.dir, name)) }

func (c *client) nameOf(u uri.URI) string { return strings.TrimPrefix(u.FsPath(), c.dir+"/") }

// write opens a file or replaces its text, and gives the diagnostics for that very text.
func (c *client) write(name, text string) []diagnostic {
	c.counter++
	document := object{"uri": c.uriOf(name), "version": c.counter}
	if _, isOpen := c.texts[name]; isOpen {
		c.notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": text}}})
	} else {
		document["text"], document["languageId"] = text, "yaml"
		c.notify("textDocument/didOpen", object{"textDocument": document})
	}
	c.texts[name] = text
	return c.verdictOn(name)
}

// edit is write for a part of the text.
func (c *client) edit(name string, e textEdit) []diagnostic {
	c.counter++
	c.notify("textDocument/didChange", object{
		"textDocument":   object{"uri": c.uriOf(name), "version": c.counter},
		"contentChanges": []object{{"range": e.Range, "text": e.NewText}},
	})
	c.texts[name] = c.applied(c.texts[name], []textEdit{e})
	return c.verdictOn(name)
}

// verdictOn also takes one without a version, as other servers send it.
func (c *client) verdictOn(name string) []diagnostic {
	for {
		_, p := c.next()
		isCurrent := p.Version == c.counter || p.Version == 0
		if p.URI != "" && c.nameOf(p.URI) == name && isCurrent {
			return p.Diagnostics
		}
	}
}

// await waits until a file shows just these "line:rule".
func (c *client) await(name, want string) {
	for summary(c.shown[name]) != want {
		c.next()
	}
}

// summary counts lines from 1.
func summary(diagnostics []diagnostic) string {
	var parts []string
	for _, d := range diagnostics {
		parts = append(parts, fmt.Sprintf("%d:%s", d.Range.Start.Line+1, strings.Trim(string(d.Code), `"`)))
	}
	return strings.Join(parts, " ")
}

func (c *client) offset(text string, p position) int {
	lines := strings.SplitAfter(text, "\n")
	if p.Line >= len(lines) {
		return len(text)
	}
	start, line := len(strings.Join(lines[:p.Line], "")), lines[p.Line]
	if c.isUTF8 {
		return start + p.Character
	}
	return start + len(string(utf16.Decode(utf16.Encode([]rune(line))[:p.Character])))
}

func (c *client) applied(text string, edits []textEdit) string {
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:c.offset(text, e.Range.Start)] + e.NewText)
		done = c.offset(text, e.Range.End)
	}
	return out.String() + text[done:]
}

func (c *client) actions(name string, line int, only ...string) (actions []action) {
	at := position{Line: line - 1}
	c.call("textDocument/codeAction", object{
		"textDocument": object{"uri": c.uriOf(name)}, "range": span{at, at}, "context": object{"diagnostics": []object{}, "only": only},
	}, &actions)
	return actions
}

// at writes a text with a "‸" in it, and gives the parameters of a request there. Its line must be ASCII.
func (c *client) at(name, text string) object {
	before, after, _ := strings.Cut(text, "‸")
	c.write(name, before+after)
	lines := strings.Split(before, "\n")
	return object{"textDocument": object{"uri": c.uriOf(name)}, "position": position{len(lines) - 1, len(lines[len(lines)-1])}}
}
