// Command summary turns `go test -json` back into go test's ordinary output,
// and adds what that leaves out: which tests were skipped, and why.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

type test struct{ Package, Test string }

type event struct {
	test
	Action, Output string
}

type summary struct {
	// output is held until its test ends, and shown if that fails.
	output  map[test][]string
	counts  map[string]int
	skipped map[string][]string
}

func main() {
	s := summary{map[test][]string{}, map[string]int{}, map[string][]string{}}
	for decoder := json.NewDecoder(os.Stdin); ; {
		var e event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		s.add(e)
	}
	s.print()
}

func (s *summary) add(e event) {
	switch {
	case e.Test == "":
		if e.Output != "PASS\n" && !strings.HasSuffix(e.Output, "[no test files]\n") {
			fmt.Print(e.Output)
		}
	case e.Action == "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			s.output[e.test] = append(s.output[e.test], e.Output)
		}
	case e.Action == "pass" || e.Action == "fail" || e.Action == "skip":
		s.counts[e.Action]++
		switch lines := s.output[e.test]; e.Action {
		case "fail":
			fmt.Print(strings.Join(lines, ""))
		case "skip":
			why := reason(lines)
			s.skipped[why] = append(s.skipped[why], path.Base(e.Package)+"."+e.Test)
		}
		delete(s.output, e.test)
	}
}

// reason is the first line of the last message that a test logged.
func reason(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if _, place, logged := strings.Cut(line, ".go:"); logged {
			_, message, _ := strings.Cut(place, ": ")
			return strings.TrimSpace(message)
		}
	}
	return "no reason given"
}

func (s *summary) print() {
	// What is left belongs to tests that never ended, as after a panic or a time-out.
	for _, lines := range s.output {
		fmt.Print(strings.Join(lines, ""))
	}
	for _, why := range slices.Sorted(maps.Keys(s.skipped)) {
		names := s.skipped[why]
		if most := 6; len(names) > most {
			names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		fmt.Printf("\nskipped: %s\n    %s\n", why, strings.Join(names, "\n    "))
	}
	fmt.Printf("\n%d passed, %d failed, %d skipped\n", s.counts["pass"], s.counts["fail"], s.counts["skip"])
}
