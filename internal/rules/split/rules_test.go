package split_test

import (
	"testing"

	"github.com/kubetrue/kubetrue/internal/rules/ruletest"
)

func TestRules(t *testing.T) { ruletest.Run(t) }
