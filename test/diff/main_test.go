// Package diff_test holds `kubetrue diff` and `render` against the real Helm, kustomize and server, on seeded edits of single lines.
// KUBETRUE_SAMPLES may list more folders of charts or overlays, and KUBETRUE_EDITS says how many edits each gets.
package diff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

const version = "1.34"

func TestMain(m *testing.M) { apiserver.Main(m) }

// inEachSet runs a test on each set of samples, whose figures are kept apart.
func inEachSet(t *testing.T, test func(*testing.T, []*sample)) {
	t.Run("own", func(t *testing.T) { test(t, ownSamples(t)) })
	t.Run("corpus", func(t *testing.T) { test(t, corpusSamples(t)) })
	if folders := filepath.SplitList(os.Getenv("KUBETRUE_SAMPLES")); len(folders) > 0 {
		t.Run("given", func(t *testing.T) { test(t, givenSamples(t, folders)) })
	}
}

func ownSamples(t *testing.T) []*sample {
	created := filepath.Join(t.TempDir(), "created")
	tools.Must(t, helm(t, "create", created))
	shop := filepath.Join(tools.Copy(t, "../charts/testdata"), "shop")
	tools.Must(t, helm(t, "dependency", "build", "--skip-refresh", shop))
	overlays := filepath.Join(tools.Root(t), "test/overlays/testdata")
	return []*sample{chartSample(t, created), chartSample(t, shop), overlaySample(t, overlays+"/prod"), overlaySample(t, overlays+"/staging")}
}

// layer is an overlay that fits any base with a Deployment.
var layer = map[string]string{
	"kustomization.yaml": `namespace: monitoring
namePrefix: prod-
resources:
  - ../base
labels:
  - includeTemplates: true
    pairs:
      stage: prod
commonAnnotations:
  owner: platform
configMapGenerator:
  - name: tuning
    envs:
      - tuning.env
secretGenerator:
  - name: login
    literals:
      - PHRASE=correct-horse
patches:
  - path: pods.yaml
    target:
      kind: Deployment
`,
	"tuning.env": "WORKERS=4\nMODE=fast\nTRACING=false\n",
	"pods.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  minReadySeconds: 5
  template:
    spec:
      enableServiceLinks: false
      initContainers:
        - name: prepare
          image: example.test/prepare:1.2
          envFrom:
            - configMapRef:
                name: tuning
            - secretRef:
                name: login
          resources:
            limits:
              cpu: 500m
              memory: 1Gi
`,
}

// corpusSamples lays an overlay over some public manifests.
func corpusSamples(t *testing.T) (samples []*sample) {
	corpus := filepath.Join(tools.Shared(t), "corpus")
	for _, pattern := range []string{"kube-prometheus/blackboxExporter-*", "charts/prometheus-adapter.yaml"} {
		dir, names := t.TempDir(), []string(nil)
		files, _ := filepath.Glob(filepath.Join(corpus, pattern))
		for _, file := range files {
			names = append(names, filepath.Base(file))
			tools.Write(t, dir, "base/"+filepath.Base(file), tools.Read(t, file))
		}
		tools.Write(t, dir, "base/kustomization.yaml", "resources:\n  - "+strings.Join(names, "\n  - ")+"\n")
		for name, text := range layer {
			tools.Write(t, dir, "prod/"+name, text)
		}
		samples = append(samples, overlaySample(t, filepath.Join(dir, "prod")))
	}
	return samples
}

// givenSamples leaves out those that the real tool cannot render offline.
func givenSamples(t *testing.T, folders []string) (samples []*sample) {
	for _, folder := range folders {
		dir, err := filepath.Abs(folder)
		if err != nil {
			t.Fatal(err)
		}
		var s *sample
		if exists(dir, "Chart.yaml") {
			s = chartSample(t, dir)
		} else {
			s = overlaySample(t, dir)
		}
		if s == nil || len(s.build(t)) == 0 {
			t.Logf("left out, as it gives no objects offline: %s", folder)
			continue
		}
		samples = append(samples, s)
	}
	t.Logf("%d of %d folders are samples", len(samples), len(folders))
	return samples
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
