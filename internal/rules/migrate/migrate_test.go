package migrate_test

import (
	"testing"

	"github.com/kubetrue/kubetrue/internal/rules/ruletest"
)

func TestMigrations(t *testing.T) { ruletest.Run(t) }
