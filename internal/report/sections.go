package report

import (
	"fmt"
	"strings"
)

// section is a folded part of a comment.
type section struct {
	title string
	// items are whole blocks of Markdown, the most important first. Total also counts those that a run has not listed.
	items []string
	total int
	shown int
}

// frameSize is room for all of a section but its items.
const frameSize = 300

// fit writes as much of the sections as has room. Each has its share first, so that a long one does not crowd out the others.
func fit(sections []*section, room int) string {
	room -= frameSize * len(sections)
	share := room / len(sections)
	for _, s := range sections {
		room -= s.take(share)
	}
	text := ""
	for _, s := range sections {
		room -= s.take(room)
		text += s.markdown()
	}
	return text
}

func (s *section) take(room int) (used int) {
	for s.shown < len(s.items) && used+len(s.items[s.shown]) <= room {
		used += len(s.items[s.shown])
		s.shown++
	}
	return used
}

func (s *section) markdown() string {
	if s.total == 0 {
		return ""
	}
	body := strings.TrimRight(strings.Join(s.items[:s.shown], ""), "\n")
	text := fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s\n\n</details>\n", s.title, body)
	if s.shown < s.total {
		text += fmt.Sprintf("\n_To fit a comment, the least important entries are left out: %d of %d._\n", s.total-s.shown, s.total)
	}
	return text
}
