package discovery

import (
	"context"
	"encoding/json"
	"fmt"
)

const (
	crdPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

	plainJSON    = "application/json"
	metadataOnly = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
	metadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
)

// Revision names one state of one CRD. It is much cheaper to ask for than the CRD.
type Revision struct {
	Name            string `json:"name"`
	UID             string `json:"uid"`
	ResourceVersion string `json:"resourceVersion"`
}

// CRD is a CustomResourceDefinition, and the little that callers need to know of it.
type CRD struct {
	Revision Revision
	Kind     string
	JSON     []byte
}

type crdHead struct {
	Metadata Revision
	Spec     struct{ Names struct{ Kind string } }
}

// ParseCRD reads a CRD's JSON.
func ParseCRD(body []byte) (CRD, error) {
	var head crdHead
	err := json.Unmarshal(body, &head)
	return CRD{Revision: head.Metadata, Kind: head.Spec.Names.Kind, JSON: body}, err
}

// CRD reads the CustomResourceDefinition with a name such as "widgets.example.com".
func (c Client) CRD(ctx context.Context, name string) (CRD, error) {
	body, _, err := c.get(ctx, crdPath+"/"+name, plainJSON, "")
	if err != nil {
		return CRD{}, fmt.Errorf("reading the CRD %s: %w", name, err)
	}
	return ParseCRD(body)
}

// Revision asks for the current revision of one CRD.
func (c Client) Revision(ctx context.Context, name string) (Revision, error) {
	head, err := getJSON[crdHead](ctx, c, crdPath+"/"+name, metadataOnly)
	if err != nil {
		return Revision{}, fmt.Errorf("reading the CRD %s: %w", name, err)
	}
	return head.Metadata, nil
}

// Revisions lists the current revision of every CRD.
func (c Client) Revisions(ctx context.Context) ([]Revision, error) {
	list, err := getJSON[struct{ Items []crdHead }](ctx, c, crdPath, metadataList)
	if err != nil {
		return nil, fmt.Errorf("listing the CRDs: %w", err)
	}
	revisions := make([]Revision, len(list.Items))
	for i, item := range list.Items {
		revisions[i] = item.Metadata
	}
	return revisions, nil
}

// OpenAPI reads the OpenAPI v3 document of an API version, as every user may.
// If it still has the given ETag, the error has status 304.
func (c Client) OpenAPI(ctx context.Context, apiVersion, etag string) (document []byte, newETag string, err error) {
	document, newETag, err = c.get(ctx, "/openapi/v3/apis/"+apiVersion, plainJSON, etag)
	if err != nil {
		return nil, "", fmt.Errorf("reading the OpenAPI document of %s: %w", apiVersion, err)
	}
	return document, newETag, nil
}
