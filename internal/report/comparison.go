package report

import (
	"bufio"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/kubetrue/kubetrue/internal/change"
)

// Comparison is all that a format of `diff` may show.
type Comparison struct {
	// Report has only the findings and the unchecked entries that the change brings, and all targets that were looked at.
	Report
	// Since is the commit as the user named it.
	Since   string
	Changes []change.Change
	// Names is by the label of each target.
	Names map[string]change.TargetName
}

// ComparisonFormats are the names that Comparison.Write takes.
var ComparisonFormats = []string{"text", "markdown", "json", "github"}

const (
	// pageWidth is for logs and comments, whose width is not known.
	pageWidth = 110
	minWidth  = 60
)

// Write writes the comparison in one of the ComparisonFormats.
func (c *Comparison) Write(w io.Writer, format string) error {
	text := func(out *bufio.Writer) error { return c.text(out, widthOf(w)) }
	writers := map[string]func(*bufio.Writer) error{"text": text, "markdown": c.markdown, "json": c.json, "github": c.github}
	return writeBuffered(w, writers[format])
}

func widthOf(w io.Writer) int {
	if file, isFile := w.(*os.File); isFile {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return max(width, minWidth)
		}
	}
	return pageWidth
}

func (c *Comparison) text(out *bufio.Writer, width int) error {
	var rows []row
	for _, b := range c.newView(width, c.Verbose).blocks(c.Changes) {
		rows = append(rows, b.withHeading()...)
	}
	paragraph(out, c.align(rows, width))

	shown := c.shown(c.Limit)
	c.findings(out, shown)

	var unchecked []string
	for _, u := range c.Unchecked {
		unchecked = append(unchecked, c.uncheckedLine(u))
	}
	paragraph(out, unchecked)

	c.hiddenFindings(out, len(shown))
	line(out, "%s", c.paint(bold, c.headline(printable(c.Since, maxName))))
	if news := c.news(); news != "" {
		line(out, "%s", news)
	}
	return nil
}

func paragraph(out *bufio.Writer, lines []string) {
	for _, text := range lines {
		line(out, "%s", text)
	}
	if len(lines) > 0 {
		line(out, "")
	}
}

func (c *Comparison) github(out *bufio.Writer) error {
	c.annotate(out, c.shown(c.Limit))
	plain := *c
	plain.Color = false
	return plain.text(out, pageWidth)
}
