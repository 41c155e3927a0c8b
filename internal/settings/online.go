package settings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/remote"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/schema/jsonschema"
)

// Web is what a run has that may download.
type Web struct {
	Store  *remote.Store
	client *fetch.Client
	lender *jsonschema.Lender
	// comments has the schema that each file names for a kind.
	comments parallel.Memo[kindInFile, string]
	// failures has the error of each failed download of a schema, by "apiVersion kind".
	failures sync.Map
}

type kindInFile struct{ file, kind string }

func newWeb(options Options) (*Web, error) {
	announce := func(what string) { options.Notify("downloading " + what) }
	client := fetch.New(options.Notify)
	lender, err := jsonschema.NewLender(options.Catalog, client, announce)
	if err != nil {
		return nil, fmt.Errorf("KUBETRUE_CATALOG: %w", err)
	}
	return &Web{Store: remote.New(client, announce), client: client, lender: lender}, nil
}

// connect has the schema locations, which need no --online, download with one client.
func (s *Settings) connect(finders ...*jsonschema.Finder) {
	client := fetch.New(s.Notify)
	if s.Web != nil {
		client = s.Web.client
	}
	for _, finder := range finders {
		finder.Use(client)
	}
}

// borrower is an engine's Borrow.
func (s *Settings) borrower(release schema.Release) func(file, apiVersion, kind string) *schema.Resource {
	if s.Web == nil {
		return nil
	}
	return func(file, apiVersion, kind string) *schema.Resource {
		comment := s.Web.comments.Value(kindInFile{file, strings.Clone(kind)}, func() string { return s.commentFor(s.Absolute(file), kind) })
		resource, err := s.Web.lender.Lend(release, comment, apiVersion, kind)
		if err != nil {
			s.Web.failures.Store(apiVersion+" "+kind, err)
		}
		return resource
	}
}

// commentFor gives a URL, or a path within the repository, or "".
func (s *Settings) commentFor(path, kind string) string {
	place := jsonschema.Comment(s.snapshot.Text(path, disk.MaxSettings), kind)
	if place == "" || strings.HasPrefix(place, "https://") || strings.HasPrefix(place, "http://") {
		return place
	}
	place = filepath.Join(filepath.Dir(path), place)
	root := cmp.Or(s.snapshot.RepositoryOf(filepath.Dir(path)), s.WorkDir)
	if !disk.Contains(root, place) {
		return ""
	}
	return s.Relative(place)
}

// Explain gives each missing schema the failure of its download. It returns those that are to fail the run.
func (w *Web) Explain(unchecked []finding.Unchecked) (failures []error) {
	for i := range unchecked {
		failure, failed := w.failures.Load(unchecked[i].Type)
		if !failed {
			continue
		}
		err := failure.(error)
		unchecked[i].Message += ": " + err.Error()
		if fetch.KindOf(err) == fetch.Bad && !slices.Contains(failures, err) {
			failures = append(failures, err)
		}
	}
	return failures
}
