package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/remote"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/schema/jsonschema"
)

// online is what a run has that may download.
type online struct {
	web    *fetch.Client
	store  *remote.Store
	lender *jsonschema.Lender
	// comments has the schema that each file names for a kind.
	comments parallel.Memo[[2]string, string]
	// failures has the error of each failed download of a schema, by "apiVersion kind".
	failures sync.Map
}

func (p *Project) goOnline() (err error) {
	announce := func(what string) { p.Notify("downloading " + what) }
	web := fetch.New(p.Notify)
	p.online = &online{web: web, store: remote.New(web, announce)}
	p.targets.Remote = p.online.store
	p.online.lender, err = jsonschema.NewLender(p.Catalog, web, announce)
	if err != nil {
		return fmt.Errorf("KUBETRUE_CATALOG: %w", err)
	}
	return nil
}

// close works on nil too.
func (o *online) close() {
	if o != nil {
		o.store.Close()
	}
}

// connect has the schema locations, which need no --online, download with one client.
func (p *Project) connect(finders ...*jsonschema.Finder) {
	web := fetch.New(p.Notify)
	if p.online != nil {
		web = p.online.web
	}
	for _, finder := range finders {
		finder.Use(web)
	}
}

// borrower is an engine's Borrow.
func (p *Project) borrower(release schema.Release) func(file, apiVersion, kind string) *schema.Resource {
	if p.online == nil {
		return nil
	}
	return func(file, apiVersion, kind string) *schema.Resource {
		comment := p.online.comments.Value([2]string{file, strings.Clone(kind)}, func() string { return p.commentFor(p.absolute(file), kind) })
		resource, err := p.online.lender.Lend(release, comment, apiVersion, kind)
		if err != nil {
			p.online.failures.Store(apiVersion+" "+kind, err)
		}
		return resource
	}
}

// commentFor gives a URL, or a path within the repository, or "".
func (p *Project) commentFor(path, kind string) string {
	place := jsonschema.Comment(p.targets.Files.Peek(path, disk.MaxSettings), kind)
	if place == "" || strings.HasPrefix(place, "https://") || strings.HasPrefix(place, "http://") {
		return place
	}
	place = filepath.Join(filepath.Dir(path), place)
	root := cmp.Or(disk.RepositoryOf(filepath.Dir(path)), p.workDir)
	if !disk.Contains(disk.RealPath(root), disk.RealPath(place)) {
		return ""
	}
	return p.relative(place)
}

// goOffline gives each missing schema its cause, fails the run for a bad one, and keeps the cache within its size.
func (p *Project) goOffline() {
	for i := range p.result.Unchecked {
		u := &p.result.Unchecked[i]
		kind := strings.TrimPrefix(u.Message, finding.WithoutSchema("", "").Message)
		failure, failed := p.online.failures.Load(kind)
		if !failed {
			continue
		}
		err := failure.(error)
		u.Message += ": " + err.Error()
		if fetch.KindOf(err) == fetch.Bad && !slices.Contains(p.result.Failures, err) {
			p.result.Failures = append(p.result.Failures, err)
		}
	}
	cache.Trim(cache.MaxSize)
}
