package decode

import (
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
	if n.Kind == syntax.String {
		if _, err := time.Parse(reads, n.Text); t.Custom == nil && err == nil || t.Custom != nil && t.Custom.MatchesFormat(n.Text) {
			return
		}
	}
	f := w.undecodable(timestamp, n, "%s is no time in the form %s", named(n), example)
	if moment, certain, ok := parseMoment(n.Str()); ok {
		f.ReplaceString(rule.SafeIf(certain), moment.Format(writes))
	} else if w.Form <= rule.Apply && (n.IsEmpty() || n.Kind == syntax.String && (n.Text == "null" || n.Text == "")) {
		f.Replace(rule.SafeIf(n.Text == "null"), "null")
	}
}

func parseMoment(text string) (moment time.Time, certain, ok bool) {
	if moment, ok := parseEpoch(text); ok {
		_, noDate := time.Parse("2006010215", text)
		return moment, noDate != nil || !strings.HasPrefix(text, "20"), true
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
	if len(whole) < 10 || len(whole) > 19 || len(whole)%3 != 1 || whole[0] == '0' || !syntax.IsDigits(whole+fraction) {
		return time.Time{}, false
	}
	seconds, _ := strconv.ParseInt(whole[:10], 10, 64)
	nanoseconds, _ := strconv.ParseInt((whole[10:] + fraction + "000000000")[:9], 10, 64)
	return time.Unix(seconds, nanoseconds).UTC(), true
}
