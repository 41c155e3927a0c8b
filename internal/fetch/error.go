package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
)

// Kind is what a failure says about the thing that was asked for.
type Kind uint8

const (
	// Unavailable says nothing about it: the server refuses or stalls, or the cause lies with us.
	Unavailable Kind = iota
	// Passing is the same, but may be gone in a moment.
	Passing
	// Missing is the server's word that it does not have the thing.
	Missing
	// Bad is an answer that is not the thing.
	Bad
)

// Error is a failed download. Its text has no address, which may hold a token, and none of the server's words.
type Error struct {
	kind Kind
	// host is set where it is known. A redirect or an index may have led away from the item's own.
	host  string
	cause error
}

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// Because gives an error of this kind.
func (k Kind) Because(why string) error { return &Error{kind: k, cause: errors.New(why)} }

// KindOf gives Unavailable for an error from elsewhere.
func KindOf(err error) Kind {
	if failure, isOurs := errors.AsType[*Error](err); isOurs {
		return failure.kind
	}
	return Unavailable
}

// TooLarge is for a download past a limit. The real tool may well take it.
func TooLarge(limit int64) error {
	return Unavailable.Because(fmt.Sprintf("it is larger than the limit of %d MiB", limit>>20))
}

// StatusError gives nil for a 200.
func StatusError(status int) error {
	kind := Bad
	switch {
	case status == http.StatusOK:
		return nil
	case status == http.StatusNotFound, status == http.StatusGone:
		kind = Missing
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusProxyAuthRequired:
		kind = Unavailable
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		kind = Passing
	}
	return kind.Because(fmt.Sprintf("the server answers %d %s", status, http.StatusText(status)))
}

// networkError keeps only the causes that are known not to quote the server.
func networkError(host string, err error) error {
	failure := &Error{kind: Passing, host: host, cause: errors.New("the connection broke before the answer was whole")}
	if cause, isSocket := errors.AsType[*net.OpError](err); isSocket {
		failure.cause = cause
	}
	if cause, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); isUntrusted {
		failure.kind, failure.cause = Unavailable, cause
	}
	if _, isPlain := errors.AsType[tls.RecordHeaderError](err); isPlain {
		failure.kind, failure.cause = Unavailable, http.ErrSchemeMismatch
	}
	return failure
}
