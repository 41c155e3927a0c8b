// Creates a Pod or a Service with a value of the wrong type.
import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";

const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CoreV1Api);
const metadata = { name: "node" };
if (process.argv[2] === "env") {
  const containers = [{ name: "app", image: "nginx", env: [{ name: "PORT", value: 1234 }] }];
  await api.createNamespacedPod({ namespace: "default", body: { metadata, spec: { containers } } });
} else {
  const ports = [{ port: 80, targetPort: "5000" }];
  await api.createNamespacedService({ namespace: "default", body: { metadata, spec: { ports } } });
}
