"""Patches a ConfigMap in three ways, each under the wrong Content-Type."""
from kubernetes import client, config


def adding(key):
    return [{"op": "add", "path": "/data/" + key, "value": "set"}]


config.load_kube_config()
for body, label in [
    (adding("list"), "application/merge-patch+json"),
    ({"operations": adding("wrapped")}, "application/json-patch+json"),
    ({"data": {"object": "set"}}, "application/json"),
]:
    try:
        client.CoreV1Api().patch_namespaced_config_map("python", "default", body, _content_type=label)
    except client.ApiException as refusal:
        print("refused with", refusal.status)
