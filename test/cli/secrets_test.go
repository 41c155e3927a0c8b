package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

// damager spoils a Secret in the ways that people and templates do.
type damager struct{ *rand.Rand }

func (d damager) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d damager) secret() []string {
	data := d.pick(
		"stringData:\n  pin: 1234\n  password: CANARY",
		"data:\n  password: CANARY\n  other: 'CANARY'",
		"stringData:\n  key.pem: |\n    -----BEGIN SAMPLE-----\n    CANARY\n    -----END SAMPLE-----\n  pin: 1",
		"stringData:\n  config: |\n    user: CANARY\n    CANARY=1\n  pin: 1 # was CANARY",
		"stringData: {password: CANARY, name: CANARY, pin: 1}",
		"data:\n  name: CANARY\n  type: CANARY\n  kind: CANARY",
	)
	metadata := "metadata:\n  name: login\n  labels:\n    tier: 1" + d.pick("", "\n  annotations:\n    copy: '{\"p\":\"CANARY\"}'")
	parts := []string{"apiVersion: v1", "kind: Secret", metadata, "type: Opaque", data}
	d.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	neighbour := strings.TrimSpace(rule.ConfigMap("a: 1"))
	return strings.Split(d.pick("", neighbour+"\n---\n")+strings.Join(parts, "\n")+d.pick("", "\n---\n"+neighbour), "\n")
}

func (d damager) damage(lines []string) []string {
	i := d.IntN(len(lines))
	line := lines[i]
	switch d.IntN(9) {
	case 0:
		lines[i] = d.pick(" ", "  ", "    ", "\t") + line
	case 1:
		lines[i] = strings.TrimPrefix(line, d.pick(" ", "  ", "    "))
	case 2:
		for j := i; j < min(i+3, len(lines)); j++ {
			lines[j] = strings.TrimPrefix(lines[j], "  ")
		}
	case 3:
		return slices.Insert(lines, i, d.pick("---", "--- x", "...", "--"))
	case 4:
		return slices.DeleteFunc(lines, func(line string) bool { return line == "---" })
	case 5:
		if at := slices.Index(lines, "kind: Secret"); at >= 0 {
			lines[at] = d.pick("kind: Secrets", "kind: secret", "kind: Secert", "Kind: Secret", "kind:Secret", "kind: Opaque", "kind: SecretList", "")
		}
	case 6:
		lines[i] = strings.Replace(line, ": ", d.pick(":", " ", "=", ": '", ":\u00a0"), 1)
	case 7:
		lines[i] = strings.Replace(line, " |", "", 1)
	case 8:
		return slices.Delete(lines, i, i+1)
	}
	return lines
}

// revealingRuns gives the arguments with which the most is printed.
func revealingRuns() [][]string {
	runs := [][]string{{"fix", "--diff", "--unsafe"}, {"fix", "--diff", "--for", "terraform"}}
	for _, format := range report.Formats {
		runs = append(runs, []string{"check", "--for", "terraform", "--output", format})
	}
	for i := range runs {
		runs[i] = append(runs[i], "--verbose", "--max-findings", "0")
	}
	return runs
}

// damagedSecrets gives a folder of them.
func damagedSecrets(t *testing.T) (dir string) {
	d, dir := damager{rand.New(rand.NewPCG(1, 2))}, t.TempDir()
	for i := range 3000 {
		lines := d.secret()
		for range 1 + d.IntN(2) {
			lines = d.damage(lines)
		}
		tools.Write(t, dir, fmt.Sprintf("%d.yaml", i), strings.Join(lines, "\n")+"\n")
	}
	if err := os.CopyFS(dir, os.DirFS("testdata/secrets")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestDamagedSecretsAreNeverPrinted(t *testing.T) {
	dir := damagedSecrets(t)
	for _, args := range revealingRuns() {
		output := tools.Run(t, "", append(args, dir)...).String()
		before, _, leaks := strings.Cut(output, "CANARY")
		if leaks {
			names := regexp.MustCompile(`\d+\.yaml`).FindAllString(before, -1)
			t.Fatalf("%v shows a value after\n%s\n\nof\n%s", args, before[max(len(before)-300, 0):], tools.Read(t, dir, names[len(names)-1]))
		}
		if strings.Count(output, "error") < 2000 {
			t.Errorf("%v finds too little: %.300s", args, output)
		}
	}
}

func TestDamagedSecretsAreNeitherRenderedNorCompared(t *testing.T) {
	// Each has a folder of its own, so that no neighbour gives its value away as a secret.
	from, dir := damagedSecrets(t), t.TempDir()
	entries, _ := os.ReadDir(from) // it has just been written
	write := func(value string) {
		for i, entry := range entries {
			tools.Write(t, dir, entry.Name()+".d/secret.yaml", strings.ReplaceAll(tools.Read(t, from, entry.Name()), "CANARY", fmt.Sprintf("CANARY%s%dx", value, i)))
		}
	}
	write("old")
	tools.Commit(t, dir)
	write("new")
	for _, args := range [][]string{{"render"}, {"diff", "--output", "json"}} {
		output := tools.Run(t, "", append(args, dir)...).String()
		if leak := regexp.MustCompile(`CANARY[a-z]+(\d+)`).FindStringSubmatchIndex(output); leak != nil {
			i, _ := strconv.Atoi(output[leak[2]:leak[3]])
			t.Fatalf("%v shows a value in\n%s\n\nof\n%s", args, output[max(leak[0]-300, 0):leak[1]], tools.Read(t, from, entries[i].Name()))
		}
		if strings.Count(output, "(hidden)") < 2000 {
			t.Errorf("%v shows too little: %.300s", args, output)
		}
	}
}

func TestAReferenceToASecretHidesNothing(t *testing.T) {
	text := rule.Manifest("example.com/v1", "Release", "  labels: {tier: 41}", "spec: {valuesFrom: [{kind: Secret, name: login}], persistence: {data: {}}}")
	if output := tools.Run(t, text, "check").Stdout; !strings.Contains(output, "labels: {tier: 41}") {
		t.Error(output)
	}
}
