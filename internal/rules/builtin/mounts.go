package builtin

import "github.com/kubetrue/kubetrue/internal/rule"

func volumeName(use field, scope *podScope) {
	if name := use.get("name").required(); name.isString() && !scope.volumes.has(name.text()) {
		name.report(rule.Reference, name.shown()+" is none of the Pod's volumes").GuessAmong(volumeNames(scope.spec))
	}
}

func volumeNames(spec field) (all []string) {
	const most = 100
	volumes := spec.get("volumes")
	for v := range volumes.when(volumes.count() <= most).items() {
		all = append(all, v.get("name").text())
	}
	return all
}

func volumeDevices(devices field, scope *podScope) {
	for device := range devices.unique("name").unique("devicePath").items() {
		volumeName(device, scope)
		if name := device.get("name"); name.isString() && !scope.blockVolumes.has(name.text()) {
			name.fail(rule.Reference, "must be a volume with a claim")
		}
		device.get("devicePath").required().is(noBackstep)
	}
}

func volumeMounts(mounts, c field, scope *podScope) {
	var paths names
	for mount := range mounts.items() {
		volumeName(mount, scope)
		mount.get("mountPath").required().distinct(&paths)
		for device := range c.get("volumeDevices").items() {
			mount.get("name").conflictIf(device.get("name").text() == mount.get("name").text(), "is in volumeDevices too")
			mount.get("mountPath").conflictIf(device.get("devicePath").text() == mount.get("mountPath").text(), "is a devicePath too")
		}
		sub := mount.get("subPath").is(subPath)
		mount.get("subPathExpr").is(subPath).forbiddenIf(sub.isSet(), "together with subPath")
		propagation := mount.ptr("mountPropagation").enum("None", "HostToContainer", "Bidirectional")
		if propagation.text() == "Bidirectional" {
			propagation.forbiddenIf(c.get("securityContext").get("privileged").isUnset(), "unless the container is privileged")
		}
		recursive := mount.ptr("recursiveReadOnly").since(31).enum("Disabled", "IfPossible", "Enabled")
		if recursive.text() != "Disabled" {
			recursive.forbiddenIf(mount.get("readOnly").isUnset(), "unless readOnly is true")
			recursive.forbiddenIf(propagation.textOr("None") != "None", "with a mountPropagation")
		}
	}
}
