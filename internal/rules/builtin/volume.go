package builtin

import (
	pathpkg "path"

	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// sourceNeeds has the sources of volumes and persistent volumes, each with its required fields.
var sourceNeeds = map[string][]string{
	"awsElasticBlockStore": {"volumeID"}, "azureDisk": {"diskName", "diskURI"}, "azureFile": {"secretName", "shareName"},
	"cephfs": {"monitors"}, "cinder": {"volumeID"}, "configMap": {"name"}, "csi": {"driver"}, "downwardAPI": nil, "emptyDir": nil,
	"ephemeral": {"volumeClaimTemplate"}, "fc": nil, "flexVolume": {"driver"}, "flocker": nil, "gcePersistentDisk": {"pdName"},
	"gitRepo": {"repository"}, "glusterfs": {"endpoints", "path"}, "hostPath": {"path"}, "iscsi": {"targetPortal", "iqn"},
	"local": {"path"}, "nfs": {"server", "path"}, "persistentVolumeClaim": {"claimName"}, "photonPersistentDisk": {"pdID"},
	"portworxVolume": {"volumeID"}, "projected": nil, "quobyte": {"registry", "volume"}, "rbd": {"monitors", "image"},
	"scaleIO": {"gateway", "system", "volumeName"}, "secret": {"secretName"}, "storageos": {"volumeName"}, "vsphereVolume": {"volumePath"},
}

// volume judges the one source among the fields of v, and gives its name or "".
func volume(v field) (first string) {
	if image := v.ptr("image"); image.isSet() {
		imageVolume(image, v)
	}
	for source := range v.entries() {
		name := source.node.Name()
		needs, isSource := sourceNeeds[name]
		if !isSource || !source.node.IsSet() {
			continue
		}
		if first != "" {
			source.fail(conflict, "cannot be set together with "+first)
			continue
		}
		first = name
		volumeSource(source.needs(needs...), name)
		deadSource(source)
	}
	return first
}

func imageVolume(image, v field) {
	hasOther := false
	for entry := range v.entries() {
		_, isSource := sourceNeeds[entry.node.Name()]
		hasOther = hasOther || isSource && entry.node.IsSet()
	}
	if !image.isOn(gate.ImageVolume) {
		image.key().forbiddenIf(!hasOther, "while the feature gate ImageVolume is off")
		return
	}
	image.key().forbiddenIf(hasOther, "together with another source")
	// Before 1.37 a template may leave it to a webhook.
	image.get("reference").when(image.subject.Kind == "Pod" || image.atLeast(37)).required()
	image.get("pullPolicy").enum("Always", "IfNotPresent", "Never")
}

func volumeSource(source field, kind string) {
	switch kind {
	case "configMap", "secret":
		fileMode(source.ptr("defaultMode"))
		source.get("items").each(keyToPath)
		overlappingPaths(source.get("items"))
	case "downwardAPI":
		fileMode(source.ptr("defaultMode"))
		source.get("items").each(downwardFile)
		overlappingPaths(source.get("items"))
	case "projected":
		projected(source)
	case "emptyDir":
		source.ptr("sizeLimit").notNegativeQuantity()
	case "hostPath":
		source.get("path").is(noBackstep)
		source.get("type").enum("Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	case "local":
		source.get("path").is(noBackstep)
	case "nfs":
		source.get("path").is(absolutePath)
	case "gitRepo":
		source.get("directory").is(subPath)
	case "csi":
		source.get("driver").is(anyCaseDomain)
		source.ptr("nodePublishSecretRef").needs("name").get("name").is(subdomain)
	case "ephemeral":
		source.ptr("volumeClaimTemplate").check(claimTemplate)
	default:
		inTreeSource(source, kind)
	}
}

// overlappingPaths warns of a file that would take the place of another, or of its folder.
func overlappingPaths(lists ...field) {
	var files, folders names
	for _, list := range lists {
		for item := range list.items() {
			path := item.get("path")
			isTaken := folders.has(path.text()) || files.has(path.text())
			if !isTaken {
				files.add(path.text())
			}
			for dir := pathpkg.Dir(path.text()); len(dir) > 1; dir = pathpkg.Dir(dir) {
				isTaken = isTaken || files.has(dir)
				folders.add(dir)
			}
			path.warnIf(isTaken, rule.DuplicateItem, "overlaps with the path of an earlier item")
		}
	}
}

func fileMode(f field) { f.between(0, 0o777) }

func keyToPath(item field) {
	item.needs("key", "path").get("path").is(localPath)
	fileMode(item.ptr("mode"))
}

func downwardFile(item field) {
	item.exactlyOne("fieldRef", "resourceFieldRef").get("path").required().is(localPath)
	fileMode(item.ptr("mode"))
	item.ptr("resourceFieldRef").needs("containerName").check(resourceFieldRef)
	item.ptr("fieldRef").check(func(ref field) {
		fieldRef(ref, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
	})
}

func projected(source field) {
	fileMode(source.ptr("defaultMode"))
	var paths names
	var lists []field
	for part := range source.get("sources").items() {
		part.warnIf(part.node.IsEmpty(), noEffect, "has no source")
		lists = append(lists, part.at("secret", "items"), part.at("configMap", "items"), part.at("downwardAPI", "items"))
		part.atMostOne("secret", "configMap", "downwardAPI", "serviceAccountToken")
		for _, key := range [...]string{"secret", "configMap"} {
			for item := range part.ptr(key).needs("name").get("items").each(keyToPath).items() {
				item.get("path").distinct(&paths)
			}
		}
		for item := range part.ptr("downwardAPI").get("items").each(downwardFile).items() {
			item.get("path").distinct(&paths)
		}
		token := part.ptr("serviceAccountToken").needs("path")
		token.get("path").since(31).is(localPath)
		token.ptr("expirationSeconds").between(600, 1<<32)
		token.get("path").warnIf(paths.has(token.get("path").text()), rule.DuplicateItem, "overlaps with the path of an earlier item")
	}
	overlappingPaths(lists...)
}

func claimTemplate(template field) {
	templateMetadata(template)
	claimSpec(template.get("spec"))
}

// templateMetadata may have only labels and annotations.
func templateMetadata(template field) {
	for entry := range template.get("metadata").entries() {
		switch key := entry.node.Name(); key {
		case "labels":
			labels(entry)
		case "annotations":
			annotations(entry)
		case "creationTimestamp":
		default:
			template.get("metadata").get(key).forbiddenIf(true, "in the template of a claim")
		}
	}
}
