package builtin

import (
	"net"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// inTreeSource has the rules of the volumes that were built in before there was CSI.
func inTreeSource(source field, kind string) {
	isPersistent := source.subject.Kind == "PersistentVolume"
	switch kind {
	case "awsElasticBlockStore", "gcePersistentDisk":
		source.get("partition").between(0, 255)
	case "azureDisk":
		azureDisk(source)
	case "azureFile":
		namespace := source.ptr("secretNamespace")
		namespace.invalidIf(namespace.text() == "", "must not be empty")
	case "cinder":
		source.ptr("secretRef").needs("name").when(isPersistent).needs("namespace")
	case "fc":
		targets := source.get("targetWWNs").requiredIf(source.get("wwids").isUnset(), "without wwids")
		source.get("wwids").forbiddenIf(targets.isSet(), "together with targetWWNs")
		source.ptr("lun").when(targets.isSet()).required().between(0, 255)
	case "flexVolume":
		for option := range source.get("options").entries() {
			domain, _, _ := strings.Cut(strings.ToLower(option.node.Name()), "/")
			option.key().invalidIf(isKubernetesDomain(domain), "is reserved for Kubernetes")
		}
	case "flocker":
		name := source.get("datasetName").requiredIf(source.get("datasetUUID").isUnset(), "without datasetUUID")
		name.invalidIf(strings.Contains(name.text(), "/"), `must have no "/"`)
		source.get("datasetUUID").forbiddenIf(name.isSet(), "together with datasetName")
	case "glusterfs":
		source.ptr("endpointsNamespace").is(dnsLabel)
	case "iscsi":
		iscsi(source)
	case "quobyte":
		source.get("registry").is(hostPorts)
		source.get("tenant").maxLength(64)
	case "storageos":
		source.get("volumeName").is(dnsLabel)
		source.get("volumeNamespace").is(dnsLabel)
		source.ptr("secretRef").needs("name").when(isPersistent).needs("namespace")
	}
}

func azureDisk(disk field) {
	disk.ptr("cachingMode").enum("None", "ReadOnly", "ReadWrite")
	start := "https://"
	kind := disk.ptr("kind").enum("Shared", "Dedicated", "Managed")
	if kind.text() == "Managed" {
		start = "/subscriptions/"
	}
	startsWith(disk.get("diskURI"), start)
}

var hostPorts = &format{"pairs of host:port, with commas between them", func(s string) bool {
	for pair := range strings.SplitSeq(s, ",") {
		if _, _, err := net.SplitHostPort(pair); err != nil {
			return false
		}
	}
	return true
}}

var iscsiNames = lazy.Regexp(`^(iqn.*)?iqn\.\d{4}-\d{2}\.[[:alnum:].-]+:[^,;*&$|\s]+$|^eui.[[:alnum:]]{16}$|^naa.[[:alnum:]]{32}$`)

var iscsiName = &format{"an iSCSI name, such as iqn.2001-04.com.example:disk1", func(s string) bool { return iscsiNames().MatchString(s) }}

func iscsi(source field) {
	source.get("lun").between(0, 255)
	source.get("iqn").is(iscsiName)
	usesCHAP := source.get("chapAuthDiscovery").isTrue() || source.get("chapAuthSession").isTrue()
	isPersistent := source.subject.Kind == "PersistentVolume"
	source.ptr("secretRef").requiredIf(usesCHAP, "for CHAP").when(isPersistent).needs("name")
	name := source.node.Parent.Get("name").Str()
	if isPersistent {
		name = source.subject.Node.At("metadata", "name").Str()
	}
	initiator := source.ptr("initiatorName").is(iscsiName)
	initiator.conflictIf(len(name+":"+source.get("targetPortal").text()) > 64, "needs the volume's name and targetPortal to have at most 63 characters together")
}
