from kubernetes import client, config

config.load_kube_config()
spec = client.V1ServiceSpec(ports=[client.V1ServicePort(port=80, target_port="5000")])
client.CoreV1Api().create_namespaced_service("default", client.V1Service(metadata={"name": "web"}, spec=spec))
