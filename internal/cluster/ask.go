package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl has it

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/discovery"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// ask bounds one question, also where an exec plugin hangs, which no context stops.
func ask[T any](c *Cluster, question func(discovery.Client, context.Context) (T, error)) (value T, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), c.login)
	defer cancel()
	var answer T
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = question(discovery.Client{Transport: c.Transport, Base: c.URL, Patience: c.timeout}, ctx)
		done <- err
	}()
	select {
	case err = <-done:
		value = answer
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case errors.Is(err, discovery.ErrTimeout):
		return value, fmt.Errorf("the cluster at %s did not answer within %v", c.URL.Host, c.timeout)
	case err != nil && ctx.Err() != nil:
		return value, fmt.Errorf("the cluster at %s, or its login, did not answer within %v", c.URL.Host, c.login)
	case err != nil:
		return value, fmt.Errorf("the cluster at %s: %w", c.URL.Host, err)
	}
	return value, nil
}

// Version asks for the server's version.
func (c *Cluster) Version() (discovery.Version, error) { return ask(c, discovery.Client.Version) }

// Object reads an object as JSON. It gives nil where there is none.
func (c *Cluster) Object(kind *schema.Resource, namespace, name string) ([]byte, error) {
	return ask(c, func(client discovery.Client, ctx context.Context) ([]byte, error) {
		return client.Object(ctx, kind, namespace, name)
	})
}

// List reads all objects of a kind in a namespace, or with "" in all, as the JSON of a List. It gives nil where the kind is not served.
func (c *Cluster) List(kind *schema.Resource, namespace string) ([]byte, error) {
	return ask(c, func(client discovery.Client, ctx context.Context) ([]byte, error) {
		return client.List(ctx, kind, namespace)
	})
}

// CRDs lists the cluster's CRDs, and gives a function that reads the schema of a kind, or gives nil.
func (c *Cluster) CRDs() (func(group, version, kind string) ([]byte, error), error) {
	revisions, err := ask(c, discovery.Client.Revisions)
	return func(group, version, kind string) ([]byte, error) {
		for _, r := range candidates(revisions, group, kind) {
			crd, err := c.crd(r)
			if err != nil || crd.Kind == kind {
				return crd.JSON, err
			}
		}
		return c.aggregated(group + "/" + version)
	}, err
}

// candidates gives the CRDs of a group, first those whose plural looks like the kind's.
func candidates(revisions []discovery.Revision, group, kind string) []discovery.Revision {
	var likely, others []discovery.Revision
	for _, r := range revisions {
		plural, itsGroup, _ := strings.Cut(r.Name, ".")
		if itsGroup != group {
			continue
		}
		stem := strings.ToLower(kind[:len(kind)-1]) // a plural may change the last letter
		if strings.HasPrefix(plural, stem) {
			likely = append(likely, r)
		} else {
			others = append(others, r)
		}
	}
	return slices.Concat(likely, others)
}

// aggregated reads the OpenAPI document of an API that no CRD defines, or gives nil.
func (c *Cluster) aggregated(apiVersion string) ([]byte, error) {
	// A manifest must not steer the request to another path.
	if strings.Contains(apiVersion, "..") || strings.Count(apiVersion, "/") != 1 || strings.ContainsAny(apiVersion, `?#%\`) {
		return nil, nil
	}
	document, err := ask(c, func(client discovery.Client, ctx context.Context) ([]byte, error) {
		document, _, err := client.OpenAPI(ctx, apiVersion, "")
		return document, err
	})
	// Such an API may be down, or publish nothing, while the cluster is well.
	if _, refused := errors.AsType[*discovery.Refusal](err); refused {
		return nil, nil
	}
	return document, err
}

// crd keeps one entry for each CRD, which is good for as long as its revision is the cluster's.
func (c *Cluster) crd(r discovery.Revision) (discovery.CRD, error) {
	key := c.URL.String() + " " + r.Name
	cached, _ := cache.Read("crds", key)
	if crd, err := discovery.ParseCRD(cached); err == nil && crd.Revision == r {
		return crd, nil
	}
	crd, err := ask(c, func(client discovery.Client, ctx context.Context) (discovery.CRD, error) {
		return client.CRD(ctx, r.Name)
	})
	if err == nil {
		cache.Write("crds", key, crd.JSON)
	}
	return crd, err
}
