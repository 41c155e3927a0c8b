package overlay

import (
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// checkBehavior mirrors types.NewGenerationBehavior, which takes any word that it does not know for create.
func (j *judge) checkBehavior(behavior render.Value) {
	behaviors := []string{types.BehaviorCreate.String(), types.BehaviorMerge.String(), types.BehaviorReplace.String()}
	written := behavior.Str()
	isUnknown := written != "" && types.NewGenerationBehavior(written) == types.BehaviorUnspecified
	meant := schema.Nearest(written, behaviors)
	if !isUnknown || meant == types.BehaviorCreate.String() {
		return
	}
	remark := j.Warn(wrongField, behavior.Spot(), "behavior is none of %s, so kustomize takes it for create", rule.OneOf(behaviors))
	remark.IsHarmless = true
	if meant != "" {
		offer(remark, behavior, rule.SafeIf(strings.EqualFold(written, meant)), syntax.Quote(meant), edit.SetString(behavior.Node, meant))
	}
}
