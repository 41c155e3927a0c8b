package builtin

import "strings"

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
	}
	return first
}

func volumeSource(source field, kind string) {
	switch kind {
	case "configMap", "secret":
		fileMode(source.ptr("defaultMode"))
		source.get("items").each(keyToPath)
	case "downwardAPI":
		fileMode(source.ptr("defaultMode"))
		source.get("items").each(downwardFile)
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
	case "awsElasticBlockStore", "gcePersistentDisk":
		source.get("partition").between(0, 255)
	case "azureDisk":
		source.ptr("cachingMode").enum("None", "ReadOnly", "ReadWrite")
		source.ptr("kind").enum("Shared", "Dedicated", "Managed")
	case "iscsi":
		source.get("lun").between(0, 255)
		name := source.get("iqn")
		name.invalidIf(!strings.HasPrefix(name.text(), "iqn") && !strings.HasPrefix(name.text(), "eui") && !strings.HasPrefix(name.text(), "naa"), "must start with iqn, eui or naa")
	case "flocker":
		source.get("datasetName").requiredIf(source.get("datasetUUID").isUnset(), "without datasetUUID")
	case "fc":
		targets := source.get("targetWWNs").requiredIf(source.get("wwids").isUnset(), "without wwids")
		source.ptr("lun").when(targets.isSet()).required().between(0, 255)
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
	for part := range source.get("sources").items() {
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
	}
}

func claimTemplate(template field) {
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
	claimSpec(template.get("spec"))
}
