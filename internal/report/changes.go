package report

import (
	"bufio"
	"encoding/json"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
)

type jsonComparison struct {
	Since     string          `json:"since"`
	Changes   []jsonChange    `json:"changes"`
	Findings  []jsonFinding   `json:"findings"`
	Unchecked []jsonUnchecked `json:"unchecked"`
	Summary   jsonTally       `json:"summary"`
}

type jsonChange struct {
	Action     change.Action   `json:"action"`
	Kind       string          `json:"kind"`
	Namespace  string          `json:"namespace"`
	Namespaces []string        `json:"namespaces,omitempty"`
	Name       string          `json:"name"`
	OldName    string          `json:"oldName,omitempty"`
	Targets    []string        `json:"targets"`
	Clusters   []string        `json:"clusters,omitempty"`
	Fields     []jsonField     `json:"fields"`
	Effects    []change.Effect `json:"effects"`
	Refused    bool            `json:"refused,omitempty"`
	Pruner     string          `json:"pruner,omitempty"`
	jsonCause
}

type jsonField struct {
	Path           string          `json:"path"`
	Old            json.RawMessage `json:"old,omitempty"`
	New            json.RawMessage `json:"new,omitempty"`
	Lines          []string        `json:"lines,omitempty"`
	Summary        string          `json:"summary,omitempty"`
	FollowsVersion bool            `json:"followsVersion,omitempty"`
	jsonCause
}

type jsonCause struct {
	File   string `json:"file,omitempty"`
	Number int    `json:"line,omitempty"`
	IsGone bool   `json:"fileDeleted,omitempty"`
}

// jsonTally has the keys of check's summary too, by which IsReport knows the file.
type jsonTally struct {
	tally
	jsonSummary
}

func (c *Comparison) json(out *bufio.Writer) error {
	check := c.jsonReport()
	check.Summary.KubeVersions = orEmpty(check.Summary.KubeVersions)
	report := jsonComparison{
		Since: c.Since, Changes: make([]jsonChange, len(c.Changes)),
		Findings: check.Findings, Unchecked: check.Unchecked, Summary: jsonTally{tallyOf(c.Changes), check.Summary},
	}
	for i, one := range byImportance(c.Changes) {
		report.Changes[i] = jsonChangeOf(one)
	}
	return writeJSON(out, report)
}

func jsonChangeOf(c change.Change) jsonChange {
	written := jsonChange{
		Action: c.Action, Kind: c.Kind, Name: c.Name, OldName: c.OldName, Targets: orEmpty(c.Targets), Clusters: c.Clusters,
		Fields: make([]jsonField, len(c.Fields)), Effects: orEmpty(c.Effects), Refused: c.IsRefused, Pruner: c.Pruner, jsonCause: jsonCause(c.Cause),
	}
	if len(c.Namespaces) == 1 {
		written.Namespace = c.Namespaces[0]
	} else {
		written.Namespaces = c.Namespaces
	}
	for i, f := range c.Fields {
		written.Fields[i] = jsonField{f.Path, rawJSON(f.Old), rawJSON(f.New), f.Lines, f.Summary, f.FollowsVersion, jsonCause(f.Cause)}
	}
	return written
}

// rawJSON mends what the encoder would pass on as it is.
func rawJSON(text string) json.RawMessage {
	return json.RawMessage(strings.ToValidUTF8(text, "\ufffd"))
}

// orEmpty keeps a list from being written as null.
func orEmpty[T string | change.Effect](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
