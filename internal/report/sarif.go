package report

import (
	"bufio"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

// The parts of SARIF 2.1.0 that are used.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
		Invocations []sarifInvocation `json:"invocations,omitempty"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Message sarifText `json:"message"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		Level     rule.Severity   `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
		Related   []sarifLocation `json:"relatedLocations,omitempty"`
		Fixes     []sarifFix      `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Message *sarifText `json:"message,omitempty"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		Line      int `json:"startLine"`
		Column    int `json:"startColumn"`
		EndLine   int `json:"endLine"`
		EndColumn int `json:"endColumn"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

// In a message, square brackets could form a link, and braces a placeholder.
var sarifEscapes = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")

// maxSARIFResults is the most that GitHub takes in one run.
const maxSARIFResults = 25_000

func (r *Report) sarif(out *bufio.Writer) error {
	shown := r.shown(maxSARIFResults)
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(shown))}
	if c := r.Counts(); c.Errors+c.Warnings > len(shown) {
		note := fmt.Sprintf("Only %d of %d findings are listed.", len(shown), c.Errors+c.Warnings)
		run.Invocations = []sarifInvocation{{true, []sarifNotification{{sarifText{note}}}}}
	}
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "kubetrue", r.Version
	for _, rule := range r.Rules {
		help := rule.Problem + "\n\nThe server: " + rule.Server
		driver.Rules = append(driver.Rules, sarifRule{rule.Name, sarifMessage(rule.Summary), sarifMessage(rule.Problem), sarifMessage(help)})
	}
	for i, f := range shown {
		run.Results[i] = r.sarifResult(f)
	}
	return writeJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifMessage(text string) sarifText { return sarifText{sarifEscapes.Replace(text)} }

func (r *Report) sarifLocation(place source.Place) (location sarifLocation) {
	file := r.fromRoot(place.File)
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region = sarifRegion{place.Start.Line, place.Start.Column, place.End.Line, place.End.Column}
	return location
}

func (r *Report) sarifResult(f *finding.Finding) sarifResult {
	result := sarifResult{RuleID: f.Rule, Level: f.Severity, Message: sarifMessage(describe(f)), Locations: []sarifLocation{r.sarifLocation(f.Place)}}
	for _, related := range f.Related {
		location := r.sarifLocation(related.Place)
		location.Message = new(sarifMessage(rule.Printable(related.Message)))
		result.Related = append(result.Related, location)
	}
	if f.Fix != nil && len(f.Fix.Edits) > 0 {
		result.Fixes = []sarifFix{{sarifMessage(rule.Printable(fixLabel(f.Fix))), r.sarifChanges(f.Fix.Edits)}}
	}
	return result
}

// sarifChanges has one change for each file.
func (r *Report) sarifChanges(edits []finding.Edit) (changes []sarifChange) {
	for i, e := range edits {
		at := r.sarifLocation(e.Place).Physical
		if i == 0 || e.File != edits[i-1].File {
			changes = append(changes, sarifChange{Artifact: at.Artifact})
		}
		last := &changes[len(changes)-1]
		last.Replacements = append(last.Replacements, sarifReplacement{at.Region, sarifText{e.Text}})
	}
	return changes
}
