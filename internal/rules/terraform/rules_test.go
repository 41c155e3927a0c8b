package terraform_test

import (
	"testing"

	"github.com/kubetrue/kubetrue/internal/rules/ruletest"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func TestRules(t *testing.T) {
	target := &terraform.Target{Splits: true, Workloads: &terraform.Workloads{}}
	target.Workloads.Add(new(syntax.Parser).YAML("{metadata: {labels: {app: dns}}, spec: {containers: [{ports: [{name: dns, containerPort: 8600}]}]}}").Root)
	ruletest.Run(t, target.Pass())
}
