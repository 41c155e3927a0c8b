"""Reads a Service and a NetworkPolicy and writes them back unchanged, with client 3.0.0."""
import sys

from kubernetes import client, config

config.load_kube_config()
if sys.argv[1] == "service":
    api = client.CoreV1Api()
    api.replace_namespaced_service("ledger", "default", api.read_namespaced_service("ledger", "default"))
else:
    api = client.NetworkingV1Api()
    api.replace_namespaced_network_policy("ledger", "default", api.read_namespaced_network_policy("ledger", "default"))
