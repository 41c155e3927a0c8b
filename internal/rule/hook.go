package rule

import (
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// IsHook reports whether Helm or Argo CD makes an object anew at some step of each release.
func IsHook(object *syntax.Node) bool {
	annotations := object.At("metadata", "annotations")
	return annotations.Get("helm.sh/hook") != nil || annotations.Get("argocd.argoproj.io/hook") != nil
}
