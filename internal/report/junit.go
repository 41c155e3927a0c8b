package report

import (
	"bufio"
	"encoding/xml"
	"fmt"

	"github.com/kubetrue/kubetrue/internal/rule"
)

type (
	junitSuites struct {
		XMLName  xml.Name   `xml:"testsuites"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Suite    junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		Failure *junitFailure `xml:"failure"`
		Skipped *junitSkipped `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitSkipped struct {
		Message string `xml:"message,attr"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
)

// junit has a case for each finding, for all that went unchecked, and for each other file. A warning fails only if it fails the run.
func (r *Report) junit(out *bufio.Writer) error {
	suite, faulty := junitSuite{Name: "kubetrue"}, map[string]bool{}
	for i := range r.Findings {
		f := &r.Findings[i]
		faulty[f.File] = true
		name := fmt.Sprintf("%d:%d %s %s", f.Start.Line, f.Start.Column, f.Rule, f.Path)
		c := junitCase{Name: rule.Printable(name), Class: rule.Printable(f.File)}
		text := fmt.Sprintf("%s:%d:%d: %s: %s", c.Class, f.Start.Line, f.Start.Column, f.Severity, describe(f))
		if f.Severity == rule.Error || r.WarningsFail {
			c.Failure = &junitFailure{rule.Printable(f.Message), f.Rule, text}
			suite.Failures++
		} else {
			c.Output = text
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, u := range r.Unchecked {
		faulty[u.File] = true
		name := rule.Printable(u.File + " " + string(u.Reason))
		suite.Cases = append(suite.Cases, junitCase{Name: name, Class: rule.Printable(u.File), Skipped: &junitSkipped{rule.Printable(u.Message)}})
	}
	suite.Skipped = len(r.Unchecked)
	for _, file := range r.Files {
		if !faulty[file] {
			suite.Cases = append(suite.Cases, junitCase{Name: rule.Printable(file), Class: rule.Printable(file)})
		}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{Tests: suite.Tests, Failures: suite.Failures, Suite: suite}, "", "  ")
	line(out, "%s%s", xml.Header, text)
	return err
}
