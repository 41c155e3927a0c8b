# Fill the folder with: kubetrue fix --for terraform --out manifests SOURCES
resource "kubernetes_manifest" "all" {
  for_each = fileset("${path.module}/manifests", "*.yaml")
  manifest = yamldecode(file("${path.module}/manifests/${each.value}"))
}
