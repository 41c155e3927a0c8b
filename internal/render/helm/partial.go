package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// Doubt is for an output of values of which some cannot be known. Those could mend all but the values that are given.
func Doubt(output *render.Output, charts []string, why string) {
	output.LeaveGap(&render.Gap{Why: why, IsUntouched: func(at render.Spot) bool {
		inChart := slices.ContainsFunc(charts, func(dir string) bool { return disk.IsBelow(dir, at.File.Path) })
		isChartsOwn := inChart && !render.IsOwnValues(filepath.Base(at.File.Path))
		return at.File.Anchor == nil && !isChartsOwn && !strings.Contains(at.Text(), "${")
	}})
}

// DoubtKeys is Doubt where only the values under some topmost keys are not known.
func DoubtKeys(output *render.Output, keys []string, why string) {
	output.LeaveGap(&render.Gap{Why: why, IsUntouched: func(at render.Spot) bool {
		if !IsInTemplates(at.File.Path) {
			return !slices.ContainsFunc(keys, func(key string) bool {
				value := at.File.Root().Field(key)
				return value.Node != nil && slices.ContainsFunc(value.Whole(), at.Meets)
			})
		}
		line := secret.LinesAround(at.File.Text, at.Start, at.End)
		text := at.File.Text[line.Start:line.End]
		isIndirect := strings.Contains(text, "{{") && !strings.Contains(text, ".Values.")
		return !isIndirect && !slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(text, ".Values."+key) })
	}})
}
