package provider

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/schema"
)

var (
	rbd     = map[string]string{"ceph_monitors": "monitors", "rados_user": "user", "rbd_image": "image", "rbd_pool": "pool"}
	gluster = map[string]string{"endpoints_name": "endpoints"}
)

// renamed has the exceptions to the rule of FieldOf, by the name of the Go type.
var renamed = map[string]map[string]string{
	"AzureDiskVolumeSource":           {"data_disk_uri": "diskURI"},
	"DaemonSetSpec":                   {"strategy": "updateStrategy"},
	"GlusterfsPersistentVolumeSource": gluster,
	"GlusterfsVolumeSource":           gluster,
	"RBDPersistentVolumeSource":       rbd,
	"RBDVolumeSource":                 rbd,
	"Secret":                          {"data": "stringData", "data_wo": "stringData", "binary_data": "data", "binary_data_wo": "data"},
	"StorageClass":                    {"storage_provisioner": "provisioner"},
}

// FieldOf gives the field that an argument or a block stands for, or nil. Its name is the field's in snake case, or the singular of that.
func FieldOf(t *schema.Type, name string) *schema.Field {
	if field, isRenamed := renamed[t.Name][name]; isRenamed {
		return t.Field(field)
	}
	joined := strings.ReplaceAll(name, "_", "")
	for _, form := range []string{joined, joined + "s", joined + "es", strings.TrimSuffix(joined, "y") + "ies"} {
		if i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return strings.EqualFold(f.Name, form) }); i >= 0 {
			return &t.Fields[i]
		}
	}
	return nil
}

var wordStart = lazy.Regexp(`([a-z0-9])([A-Z])`)

// NameOf is the reverse of FieldOf, for all but lists of objects: only the provider knows which of those it has in the singular.
func NameOf(t *schema.Type, field string) string {
	for name, meant := range renamed[t.Name] {
		if meant == field && !strings.HasSuffix(name, "_wo") {
			return name
		}
	}
	return strings.ToLower(wordStart().ReplaceAllString(field, "${1}_${2}"))
}

// IsSetting reports whether an argument or a block at the top of a resource is for Terraform or the provider, and is not sent.
func IsSetting(name string) bool {
	switch name {
	case "count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "timeouts", "id", "auto_approve", "target_state":
		return true
	}
	return strings.HasPrefix(name, "wait_") || strings.HasSuffix(name, "_wo_revision")
}

// IsIgnored is for an argument that the provider takes, and that the kind has no field for.
func IsIgnored(t *schema.Type, name string) bool {
	return t.Name == "HorizontalPodAutoscalerSpec" && name == "target_cpu_utilization_percentage"
}

// IsInlined reports whether a block only groups some fields of the one around it.
func IsInlined(t *schema.Type, name string) bool {
	return t.Name == "PersistentVolumeSpec" && name == "persistent_volume_source"
}

// IsSplit reports whether each block within such a one becomes an item of its own.
func IsSplit(t *schema.Type) bool { return t.Name == "VolumeProjection" }
