"""Creates a Pod or a Service with a value of the wrong type."""
import sys
import tempfile

from kubernetes import client, config, dynamic

config.load_kube_config()
api = client.CoreV1Api()
metadata = {"name": "python"}
if sys.argv[1] == "env":
    container = {"name": "app", "image": "nginx", "env": [{"name": "PORT", "value": 1234}]}
    body = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}
    # Since 37 the typed API refuses this value itself. The dynamic client sends it.
    with tempfile.TemporaryDirectory() as folder:
        resources = dynamic.DynamicClient(api.api_client, cache_file=folder + "/cache").resources
        resources.get(api_version="v1", kind="Pod").create(body, namespace="default")
else:
    port = client.V1ServicePort(port=80, target_port="5000")
    api.create_namespaced_service("default", client.V1Service(metadata=metadata, spec=client.V1ServiceSpec(ports=[port])))
