# Fill the folder with: kubetrue fix --for terraform --out manifests SOURCES
resource "kubernetes_manifest" "all" {
  for_each = fileset("${path.module}/manifests", "*.yaml")
  manifest = yamldecode(file("${path.module}/manifests/${each.value}"))

  # The first two are the default. The server also adds to the Pod labels of a Job, and to a Pod's tolerations.
  computed_fields = concat(
    ["metadata.labels", "metadata.annotations"],
    startswith(each.value, "job.batch_") ? ["spec.template.metadata.labels"] : [],
    startswith(each.value, "pod_") ? ["spec.tolerations"] : [],
  )
}
