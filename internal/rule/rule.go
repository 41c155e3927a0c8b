// Package rule is the vocabulary that all checks share: a rule, the object that
// is judged, and the faults found in it.
package rule

// Rule names and explains one kind of fault. `kubetrue explain` and
// docs/rules.md are made from it, and a test runs its example.
type Rule struct {
	// Name is part of the public contract.
	Name string
	// Summary is one short line.
	Summary string
	// Problem says what goes wrong, and Server what the API server does about it.
	Problem, Server string
	Example         Example
	// Aside is set on a rule whose faults say nothing of whether a value is valid. They neither hide others nor are hidden.
	Aside bool
	// IsOccasional is set on a rule whose faults may show only with some flags, with another version, or beside objects that a run may lack.
	// That one run finds none does not make an ignore of it unused.
	IsOccasional bool
}

// Example is a whole document with the fault, and the same one without it.
// Where the rule has a fix, After is exactly what `fix --unsafe` writes.
type Example struct {
	Before, After string
	// Remedy says what was done, where After does not show all of it.
	Remedy string
	// CRD, KubeVersion and Flags are what the example needs besides, if anything.
	CRD, KubeVersion, Flags string
	// ContentType, if set, makes both the bodies of a PATCH for a ConfigMap.
	ContentType string
	// Earlier, if set, is the document at the commit that --since names.
	Earlier string
	// File, if set, is the name of that document in a folder, which has the Beside files too.
	File   string
	Beside []File
}

// File is a part of an example.
type File struct {
	Name, Text string
}
