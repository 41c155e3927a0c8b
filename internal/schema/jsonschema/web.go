package jsonschema

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"time"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const (
	maxSchema = 64 << 20
	// freshFor is how long a download is used without asking again.
	freshFor = 24 * time.Hour
)

// notFound stands in the cache for a 404.
const notFound = "null"

var errNoSchema = fetch.Bad.Because("the answer is no JSON Schema")

// Use has the finder download with the run's client, which knows the hosts that have failed.
func (f *Finder) Use(web *fetch.Client) { f.web = web }

func (f *Finder) download(address string) ([]byte, error) {
	data, err := f.web.Get(context.Background(), fetch.Item{
		Folder: "schemas", Key: address, Host: fetch.HostOf(address), Check: checkSchema,
		// A schema may be published at any moment, so a 404 is never fresh.
		IsFresh:  func(data []byte, age time.Duration) bool { return string(data) != notFound && age < freshFor },
		Announce: func() { f.OnDownload(withoutSecrets(address)) },
		Download: func(ctx context.Context) ([]byte, error) { return f.readURL(ctx, address) },
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", withoutSecrets(address), err)
	}
	if string(data) == notFound {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

func (f *Finder) readURL(ctx context.Context, address string) ([]byte, error) {
	data, err := f.web.ReadURL(ctx, address, maxSchema)
	if fetch.KindOf(err) == fetch.Missing {
		return []byte(notFound), nil
	}
	if err != nil {
		return nil, err
	}
	text, _, _ := syntax.Decode(data) // what cannot be decoded is no JSON
	// Any page with a colon in it may read as YAML.
	mayBeYAML := fetch.IsNamed(address, ".yaml", ".yml")
	if !mayBeYAML && new(syntax.Parser).JSON(text).Err != nil {
		return nil, errNoSchema
	}
	data, err = asJSON(data, address)
	if err != nil {
		return nil, errNoSchema
	}
	return data, nil
}

// keywords has those of which a JSON Schema, a CRD or an OpenAPI document has at least one at its top.
var keywords = []string{
	"$schema", "$ref", "type", "properties", "additionalProperties", "patternProperties", "required", "description",
	"allOf", "anyOf", "oneOf", "not", "if", "definitions", "$defs", "spec", "openapi",
	"x-kubernetes-group-version-kind", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-validations",
}

// checkSchema keeps out such as {"message": "slow down"}, which as a schema would let everything pass.
func checkSchema(data []byte) error {
	root := new(syntax.Parser).JSON(syntax.View(data)).Root
	has := func(keyword string) bool { return root.Get(keyword) != nil }
	isSchema := root.Type() == syntax.Map && (root.IsEmpty() || slices.ContainsFunc(keywords, has))
	if isSchema || string(data) == notFound {
		return nil
	}
	return errNoSchema
}

func withoutSecrets(address string) string {
	if !isURL(address) {
		return address
	}
	u, err := url.Parse(address)
	if err != nil {
		return "an address that is no URL"
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}
