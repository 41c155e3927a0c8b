package deployed

import "github.com/kubetrue/kubetrue/internal/render/helm"

// Feeds lists the fields that the values in a range of a file go into, in all charts that read it. Call it after Render.
func (j *Job) Feeds(path string, start, end int) (feeds []helm.Feed) {
	for _, v := range j.first.readersOf(path) {
		if v.Witness {
			continue
		}
		v.output.Lock()
		for _, stage := range v.output.Stages {
			if chart, isChart := stage.(*helm.Rendering); isChart {
				feeds = append(feeds, chart.Feeds(path, start, end)...)
			}
		}
		v.output.Unlock()
	}
	return feeds
}
