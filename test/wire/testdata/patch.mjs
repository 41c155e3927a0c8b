// Patches a ConfigMap in three ways, each under the wrong Content-Type. The client calls every body a JSON Patch, unless it is told otherwise.
import { CoreV1Api, KubeConfig, PatchStrategy, setHeaderOptions } from "@kubernetes/client-node";

const config = new KubeConfig();
config.loadFromDefault();
const adding = (key) => [{ op: "add", path: `/data/${key}`, value: "set" }];
for (const [body, options] of [
  [adding("list"), setHeaderOptions("Content-Type", PatchStrategy.StrategicMergePatch)],
  [{ operations: adding("wrapped") }],
  [{ data: { object: "set" } }],
]) {
  await config
    .makeApiClient(CoreV1Api)
    .patchNamespacedConfigMap({ name: "node", namespace: "default", body }, options)
    .catch((refusal) => console.log("refused with", refusal.code));
}
