package report_test

import (
	"fmt"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
)

var (
	restart  = []change.Effect{change.Restart}
	dataLoss = []change.Effect{change.DataLoss}
)

func at(file string, number int) change.Line { return change.Line{File: file, Number: number} }

func field(path, before, after string, cause change.Line) change.Field {
	return change.Field{Path: path, Old: before, New: after, Cause: cause}
}

func object(action change.Action, kind, name string, targets ...string) change.Change {
	return change.Change{Action: action, Kind: kind, Name: name, Namespaces: []string{"shop"}, Targets: targets}
}

func newFinding(severity rule.Severity, file, message string) finding.Finding {
	f := finding.Finding{Severity: severity, Rule: "immutable", Message: message}
	f.File = file
	f.Start.Line, f.Start.Column = 7, 3
	f.End = f.Start
	return f
}

func comparisonOf(changes ...change.Change) *report.Comparison {
	return &report.Comparison{Since: "HEAD", Changes: changes, Names: map[string]change.TargetName{}}
}

func smallChange() *report.Comparison {
	web := object(change.Changed, "Deployment", "web", "staging", "dev")
	web.Fields = []change.Field{field("spec.template.spec.containers[0].image", `"web:1"`, `"web:2"`, at("base/deployment.yaml", 15))}
	web.Effects = restart
	claim := object(change.Removed, "PersistentVolumeClaim", "orders", "prod")
	claim.Pruner, claim.Effects, claim.Cause = "Flux", dataLoss, at("prod/kustomization.yaml", 4)
	c := comparisonOf(web, claim)
	c.Targets = []string{"dev", "staging", "prod", "lab"}
	return c
}

// mixedChange has one of each thing that a report can say.
func mixedChange() *report.Comparison {
	c := smallChange()
	for _, stage := range []string{"dev", "prod"} {
		service := object(change.Changed, "Service", stage+"-web", stage)
		service.Fields = []change.Field{
			field("spec.ports[0].targetPort", `"80"`, `80`, at("base/service.yaml", 9)),
			field("spec.ports[1]", "", `{"name":"metrics","port":9090}`, at("base/service.yaml", 10)),
			field("metadata.annotations.note", `"two words"`, "", change.Line{}),
		}
		c.Changes = append(c.Changes, service)
	}
	for i, kind := range []string{"Deployment", "Deployment", "Service", "Service", "Ingress"} {
		part := object(change.Added, kind, fmt.Sprint("cart-", i), "dev")
		part.Cause = at("dev/kustomization.yaml", 6)
		c.Changes = append(c.Changes, part)
	}
	settings := object(change.Changed, "ConfigMap", "settings-7kcm455446", "dev")
	settings.OldName = "settings-b2h8t5fk9g"
	lines := []string{" server {", "-\tlisten 80;", "+\tlisten 8080;", change.Gap, "+# the end"}
	settings.Fields = []change.Field{{Path: `data["nginx.conf"]`, Lines: lines, Cause: at("dev/nginx.conf", 2)}}
	db := object(change.Changed, "StatefulSet", "db", "dev", "staging")
	db.Namespaces, db.IsRefused = []string{"shop-dev", "shop-staging"}, true
	db.Fields = []change.Field{field("spec.serviceName", `"db"`, `""`, at("base/db.yaml", 7))}
	job := object(change.Removed, "CronJob", "backup", "lab")
	job.Cause = change.Line{File: "lab/backup.yaml", Number: 1, IsGone: true}
	c.Changes = append(c.Changes, settings, db, job)
	c.Findings = []finding.Finding{newFinding(rule.Error, "base/db.yaml", "spec.serviceName cannot be changed")}
	c.Unchecked = []finding.Unchecked{{File: "edge/kustomization.yaml", Reason: finding.NotRendered, Message: "edge: a base is remote"}}
	return c
}

// chartUpgrade changes 60 objects in 40 clusters, and most of them only in their labels.
func chartUpgrade() *report.Comparison {
	c := comparisonOf()
	for i := range 40 {
		name := change.TargetName{Short: "stack", Origin: fmt.Sprintf("clusters/eu-%d/flux-system", i+1)}
		label := "HelmRelease monitoring/stack from " + name.Origin
		c.Targets, c.Names[label] = append(c.Targets, label), name
	}
	version := at("infrastructure/monitoring/release.yaml", 12)
	label := field(`metadata.labels["helm.sh/chart"]`, `"stack-1.2.0"`, `"stack-1.3.0"`, version)
	label.FollowsVersion = true
	kinds := []string{"Deployment", "Service", "ServiceAccount", "ClusterRole", "ConfigMap", "CustomResourceDefinition"}
	for i := range 60 {
		part := object(change.Changed, kinds[i%len(kinds)], fmt.Sprint("stack-part-", i), c.Targets...)
		part.Fields = []change.Field{label, label}
		if part.Kind == "Deployment" {
			part.Effects = restart
		}
		c.Changes = append(c.Changes, part)
	}
	add := func(i int, fields ...change.Field) { c.Changes[i].Fields = append(c.Changes[i].Fields, fields...) }
	const image = `"registry.example/monitoring/operator-config-reloader:v0.8%d.0"`
	const probe = `{"httpGet":{"path":"/healthz","port":"http","scheme":"HTTP"},"initialDelaySeconds":5,"periodSeconds":10,"timeoutSeconds":3,"failureThreshold":6}`
	add(0,
		field("spec.template.spec.containers[0].image", fmt.Sprintf(image, 1), fmt.Sprintf(image, 2), version),
		field("spec.template.spec.containers[0].readinessProbe", "", probe, version),
		field("spec.template.spec.containers[0].resources.limits.memory", `"128Mi"`, `"256Mi"`, version))
	add(3, field("rules[4]", "", `{"apiGroups":[""],"resources":["events"],"verbs":["create","patch"]}`, version))
	add(5, change.Field{Path: "spec.versions[0].schema", Summary: "14 fields added, 2 changed", Cause: version})
	return c
}
