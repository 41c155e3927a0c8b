package decode

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var timestamp = &rule.Rule{
	Name:    "timestamp",
	Summary: "A time is not in the one form that the server reads",
	Problem: "Times are RFC 3339, and those of Leases and Events have exactly six digits after the second. Epoch numbers, other " +
		"spellings and the string `\"null\"` are repaired. Where the zone is missing, assuming UTC is unsafe.",
	Server: "Refuses the object with 400.",
	Example: rule.Example{
		Before: rule.Manifest("coordination.k8s.io/v1", "Lease", "spec:", `  renewTime: "2024-03-05T10:00:00.417Z"`),
		After:  rule.Manifest("coordination.k8s.io/v1", "Lease", "spec:", `  renewTime: "2024-03-05T10:00:00.417000Z"`),
	},
}

func (w *walker) time(n *syntax.Node, t *schema.Type) {
	reads, writes, example := time.RFC3339, time.RFC3339Nano, "2006-01-02T15:04:05Z"
	if t.Kind == schema.MicroTime {
		reads, example = "2006-01-02T15:04:05.000000Z07:00", "2006-01-02T15:04:05.000000Z"
		writes = reads
	}
	if n.Kind == syntax.String && takesTime(t, reads, n.Text) {
		return
	}
	f := w.undecodable(timestamp, n, "%s is no time in the form %s", named(n), example)
	if moment, certain, ok := parseMoment(n.Str()); ok {
		f.ReplaceString(rule.SafeIf(certain), moment.Format(writes))
	} else if !w.isPatch() && meansNoTime(n) {
		f.Replace(rule.SafeIf(n.Text == "null"), "null")
	}
}

func takesTime(t *schema.Type, layout, text string) bool {
	if t.Custom != nil {
		return t.Custom.MatchesFormat(text)
	}
	_, err := time.Parse(layout, text)
	return err == nil
}

func meansNoTime(n *syntax.Node) bool {
	if n.Kind == syntax.String {
		return n.Text == "null" || n.Text == ""
	}
	return n.IsEmpty()
}

func parseMoment(text string) (moment time.Time, certain, ok bool) {
	if moment, ok := parseEpoch(text); ok {
		_, err := time.Parse("2006010215", text)
		mayBeDate := err == nil && strings.HasPrefix(text, "20")
		return moment, !mayBeDate, true
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	text, _, _ = strings.Cut(text, "[") // Java adds the zone's name
	for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " Z0700 MST", ""} {
			if moment, err := time.Parse("2006-01-02"+clock+zone, text); err == nil {
				return moment, zone != "" && clock != "", true
			}
		}
	}
	return time.Time{}, false, false
}

// parseEpoch takes seconds, milli-, micro- or nanoseconds. From 2001 to 2286, the count of digits tells which.
func parseEpoch(text string) (time.Time, bool) {
	if digits, ok := goExponent(text); ok {
		text = digits
	}
	whole, fraction, _ := strings.Cut(text, ".")
	hasEpochLength := slices.Contains([]int{10, 13, 16, 19}, len(whole))
	if !hasEpochLength || whole[0] == '0' || !syntax.IsDigits(whole+fraction) {
		return time.Time{}, false
	}
	seconds, _ := strconv.ParseInt(whole[:10], 10, 64)
	nanoseconds, _ := strconv.ParseInt((whole[10:] + fraction + "000000000")[:9], 10, 64)
	return time.Unix(seconds, nanoseconds).UTC(), true
}
