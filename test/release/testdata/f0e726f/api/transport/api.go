// Package transport is the public API of this release, without its code.
package transport

import "net/http"

type Options struct {
	Unsafe     bool
	ReportOnly bool
	OnFault    func(*http.Request, Fault)
	OnError    func(*http.Request, error)
}

func New(next http.RoundTripper, options Options) http.RoundTripper
func Wrap(options Options) func(http.RoundTripper) http.RoundTripper

type Fault struct {
	Kind, Name string
	Path       string
	Rule       string
	Message    string
	Fix        string
	Unsafe     bool
	Repaired   bool
}

func (f Fault) String() string
