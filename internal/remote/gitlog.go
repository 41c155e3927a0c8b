package remote

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/fetch"
)

// gitLog is the stderr of a git fetch. It is never shown, since it quotes addresses and the server's answers.
type gitLog struct {
	onProgress func()
	tail       []byte
}

func (l *gitLog) Write(data []byte) (int, error) {
	const kept = 16 << 10
	l.onProgress()
	l.tail = append(l.tail, data...)
	l.tail = l.tail[max(0, len(l.tail)-kept):]
	return len(data), nil
}

// complaints are phrases of git, curl and ssh, the more telling first.
var complaints = []struct {
	phrase string
	kind   fetch.Kind
}{
	{"couldn't find remote ref", fetch.Missing},
	{"not our ref", fetch.Missing},
	{"no such remote ref", fetch.Missing},
	{"invalid refspec", fetch.Missing},
	{"does not allow request for unadvertised object", fetch.Bad},
	{"is this a git repository?", fetch.Bad},
	{"dumb http transport does not support shallow", fetch.Bad},

	{"authentication failed", fetch.Unavailable},
	{"could not read username", fetch.Unavailable},
	{"could not read password", fetch.Unavailable},
	{"permission denied", fetch.Unavailable},
	{"host key verification failed", fetch.Unavailable},
	{"certificate", fetch.Unavailable},
	// Servers say these of a private repository too.
	{"repository not found", fetch.Unavailable},
	{"does not appear to be a git repository", fetch.Unavailable},

	{"could not resolve", fetch.Passing},
	{"connection refused", fetch.Passing},
	{"failed to connect", fetch.Passing},
	{"network is unreachable", fetch.Passing},
	{"no route to host", fetch.Passing},
	{"timed out", fetch.Passing},
	{"connection reset", fetch.Passing},
	{"connection closed", fetch.Passing},
	{"empty reply from server", fetch.Passing},
	{"early eof", fetch.Passing},
	{"hung up unexpectedly", fetch.Passing},
	{"could not read from remote repository", fetch.Unavailable},
}

// cause gives nil for a failure that is not known.
func (l *gitLog) cause() error {
	text := l.ownWords()
	if status := statusIn(text); status != 0 {
		err := fetch.StatusError(status)
		return fetch.KindOf(err).Because("git says: " + err.Error())
	}
	for _, complaint := range complaints {
		if strings.Contains(text, complaint.phrase) {
			return complaint.kind.Because("git says: " + complaint.phrase)
		}
	}
	return nil
}

// ownWords leaves out what the server says, and the addresses that git quotes.
func (l *gitLog) ownWords() string {
	var words []string
	for line := range strings.Lines(strings.ToLower(string(l.tail))) {
		if strings.HasPrefix(line, "remote:") {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if !strings.HasPrefix(word, "'") {
				words = append(words, word)
			}
		}
	}
	return strings.Join(words, " ")
}

// statusIn gives the HTTP status of a refusal, or 0. A 404 is not the word that a repository is gone, since it may be private.
func statusIn(text string) int {
	_, rest, _ := strings.Cut(text, "the requested url returned error: ")
	digits, _, _ := strings.Cut(rest, " ")
	status, err := strconv.Atoi(digits)
	if err != nil || status < http.StatusBadRequest || status == http.StatusNotFound {
		return 0
	}
	return status
}
