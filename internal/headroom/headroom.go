// Package headroom spares the command most of the collections that the start of its libraries would cause.
// It imports nothing, and so starts before them.
package headroom

// Ballast counts as memory in use, which puts off the next collection. It is never touched, so it takes none.
var Ballast = make([]byte, 8<<20)
