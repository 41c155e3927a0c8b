package jsonschema

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const publicCatalog = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"

// Lender has the schemas that nobody has named for a run, and that may be of another version than the cluster's.
// It is safe for concurrent use.
type Lender struct {
	finder  *Finder
	catalog string
	loans   parallel.Memo[loan, *schema.Resource]
}

type loan struct {
	release                 schema.Release
	place, apiVersion, kind string
}

// NewLender takes the URL or the folder of a catalog, or "" for the public one.
func NewLender(catalog string, web *fetch.Client, onDownload func(address string)) (*Lender, error) {
	l := &Lender{
		finder:  &Finder{OnDownload: onDownload, web: web},
		catalog: strings.TrimSuffix(cmp.Or(catalog, publicCatalog), "/"),
	}
	return l, l.finder.check(l.catalog)
}

// Lend tries the place that a comment names, if there is one, and then the catalog. An error comes only without a schema.
func (l *Lender) Lend(r schema.Release, comment, apiVersion, kind string) (*schema.Resource, error) {
	group, version := schema.SplitAPIVersion(apiVersion)
	if group == "" || steers(group+" "+version+" "+kind) {
		return nil, nil
	}
	var failure error
	inCatalog := l.catalog + "/" + group + "/" + strings.ToLower(kind) + "_" + version + ".json"
	for _, place := range []string{comment, inCatalog} {
		if place == "" {
			continue
		}
		key := loan{r, place, strings.Clone(apiVersion), strings.Clone(kind)}
		resource, err := l.loans.Get(key, func() (*schema.Resource, error) {
			return l.borrow(r, place, key.apiVersion, key.kind)
		})
		if resource != nil {
			return resource, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, failure
}

func (l *Lender) borrow(r schema.Release, place, apiVersion, kind string) (*schema.Resource, error) {
	data, err := l.finder.read(place)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	group, version := schema.SplitAPIVersion(apiVersion)
	if err != nil || !fits(data, place, group, version, kind) {
		return nil, err
	}
	found, err := r.Compile(string(data), group, version, kind)
	if found.Resource != nil {
		found.Resource.Lender = withoutSecrets(place)
	}
	return found.Resource, err
}

// fits catches the comment that was copied from an object of another kind or version.
func fits(data []byte, place, group, version, kind string) bool {
	if groups := groupsOf(data); groups != nil && !slices.Contains(groups, group) {
		return false
	}
	stem := strings.TrimSuffix(path.Base(filepath.ToSlash(place)), ".json")
	namedKind, namedVersion, _ := strings.Cut(stem, "_v")
	if namedVersion != "" && syntax.IsDigits(namedVersion[:1]) {
		return strings.EqualFold(namedKind, kind) && "v"+namedVersion == version
	}
	root := new(syntax.Parser).JSON(syntax.View(data)).Root
	own := root.At("properties", "kind")
	declared := cmp.Or(own.Get("const").Str(), own.Follow([]string{"enum", "0"}).Str())
	isOfObject := own != nil || root.At("properties", "spec") != nil || root.At("spec", "names") != nil
	return declared == kind || declared == "" && isOfObject
}

// Comment gives the schema that a yaml-language-server comment names for the first object of a kind in a file, or "".
func Comment(text, kind string) string {
	const tool = "yaml-language-server"
	if !strings.Contains(text, tool+":") {
		return ""
	}
	named := ""
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, ":")
		_, place, namesSchema := strings.Cut(line, "$schema=")
		switch {
		case namesSchema && strings.HasPrefix(line, "#") && strings.Contains(key, tool):
			named, _, _ = strings.Cut(strings.TrimSpace(place), " ")
		case key == "kind" && new(syntax.Parser).YAML(value).Root.Str() == kind:
			return named
		case key == "kind":
			named = ""
		}
	}
	return ""
}
