package render

import "path/filepath"

// plainFiles has the object behind each document.
type plainFiles []Value

// ReadPlain gives the output of files that are sent as they are. A line asks for them.
func ReadPlain(files *Files, places []Place, at Spot) *Output {
	output, objects := new(Output), plainFiles{}
	for _, place := range places {
		file, err := place.Read(files, at)
		if err != nil {
			return FailHarmlessly(CauseOfRead(err), at, filepath.Base(place.Path)+" cannot be read").Output()
		}
		for _, doc := range file.Documents() {
			if doc.Root.Get("kind") != nil {
				output.Documents, objects = append(output.Documents, Rendered{Text: doc.Text, From: file}), append(objects, doc.Value(doc.Root))
			}
		}
	}
	output.Tracer = objects
	return output
}

func (p plainFiles) Trace(f Clue) Origin { return p[f.Index].TraceTwin(f) }

// Secrets has nothing to add to what the files show by themselves.
func (plainFiles) Secrets() Secrets { return Secrets{} }
