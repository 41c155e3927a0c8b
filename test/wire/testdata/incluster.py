"""Creates a Service with a quoted port each time that a line comes, as a program in a Pod."""
import sys

from kubernetes import client, config

config.load_incluster_config()
api = client.CoreV1Api()
print("ready", flush=True)
for line in sys.stdin:
    port = client.V1ServicePort(port=80, target_port="5000")
    service = client.V1Service(metadata={"name": line.strip()}, spec=client.V1ServiceSpec(ports=[port]))
    print(repr(api.create_namespaced_service("default", service).spec.ports[0].target_port), flush=True)
