package finding

// Silenced is a finding that was switched off, with as much of it as an entry of the settings may match.
type Silenced struct {
	File, Kind, Path, Rule string
	// Comment is the line of an ignore comment that covers it, or 0. There is one of these for each such comment.
	Comment int
}

// ByComments gives one for the line of each comment, or else itself.
func (s Silenced) ByComments(lines []int) (all []Silenced) {
	if len(lines) == 0 {
		return []Silenced{s}
	}
	for _, s.Comment = range lines {
		all = append(all, s)
	}
	return all
}

// UnusedIgnore is an ignore comment, or an entry of ignore in the settings, that matches nothing. It fails no run.
type UnusedIgnore struct {
	File    string
	Line    int
	Message string
}
