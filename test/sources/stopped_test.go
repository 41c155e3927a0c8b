package sources_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kubetrue/kubetrue/internal/project"
)

// A killed run has written some files and not others. test/cli kills real ones, and this tries every way that it can end.
func TestASecondRunFinishesTheJob(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		changed := slices.DeleteFunc(s.faulty.names(), func(name string) bool { return s.faulty[name] == s.repaired[name] })
		for written := range 1 << len(changed) {
			left := s.faulty
			for i, name := range changed {
				if written>>i&1 == 1 {
					left = left.with(name, s.repaired[name])
				}
			}
			dir := left.write(t)
			situation := fmt.Sprintf("with %b of %v written, from the right", written, changed)
			if findings := run(t, project.Write, dir).Findings; len(findings) > 0 {
				t.Errorf("%s: %+v", situation, findings)
			}
			s.repaired.wantIn(t, dir, situation)
		}
	})
}
