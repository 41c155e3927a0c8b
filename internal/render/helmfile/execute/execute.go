// Package execute runs the templates of a helmfile in the sandbox.
package execute

// JobName is that of Run in the sandbox.
const JobName = "helmfile"

// Request is one run.
type Request struct{ Text string }

// Response is what comes of it.
type Response struct{ Text string }

// Run gives the text as it is.
func Run(request Request) Response { return Response(request) }
