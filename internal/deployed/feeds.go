package deployed

import "github.com/kubetrue/kubetrue/internal/render/helm"

// Feeds lists the fields that an entry of a values file goes into, in all charts that read it. Call it after Render.
func (j *Job) Feeds(entry helm.Entry) (feeds []helm.Feed) {
	for _, v := range j.first.readersOf(entry.File) {
		if v.isWitness {
			continue
		}
		v.output.Lock()
		for _, stage := range v.output.Stages {
			if chart, isChart := stage.(*helm.Rendering); isChart {
				feeds = append(feeds, chart.Feeds(entry)...)
			}
		}
		v.output.Unlock()
	}
	return feeds
}
