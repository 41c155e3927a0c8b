package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Doubt is for an output of values of which some cannot be known. Those could mend all but the values that are given.
func Doubt(output *render.Output, charts []string, why string) {
	output.LeaveGap(&render.Gap{Why: why, IsUntouched: func(at render.Spot) bool {
		inChart := slices.ContainsFunc(charts, func(dir string) bool { return disk.IsBelow(dir, at.File.Path) })
		isChartsOwn := inChart && !render.IsOwnValues(filepath.Base(at.File.Path))
		return at.File.Anchor == nil && !isChartsOwn && !strings.Contains(at.Text(), "${")
	}})
}
