variable "owner" {
  default = "shop"
}

resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "web", namespace = "written", creationTimestamp = null }
    spec = {
      replicas = "0" # the provider makes a number of it
      selector = { app = "web" }
      template = {
        metadata = { labels = { app = "web", owner = var.owner } }
        spec = {
          hostNetwork      = false
          imagePullSecrets = ["login"]
          containers = [{
            name  = "web"
            image = "nginx:${var.owner}"
            env   = [{ name = "PORT", value = 8080 }]
            # Enough for the cache.
            limits = { cpu = 0.5, memory = "1024Mi" } # measured
          }]
        }
      }
    }
  }
}

resource "kubernetes_manifest" "routes" {
  manifest = {
    "apiVersion" = "extensions/v1beta1"
    "kind"       = "Ingress"
    "metadata" = {
      "name"      = "web"
      "namespace" = "written"
    }
    "spec" = {
      "backend" = {
        "serviceName" = var.owner
        "servicePort" = 80 # of the Service
      }
    }
  }
}

resource "kubernetes_manifest" "settings" {
  manifest = yamldecode(<<-YAML
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      namespace: written
    data:
      owner: ${var.owner == "shop" ? "a" : "b"}
      version: 1.10
      since: 2024-01-02
    binaryData:
      blob: |
        AAEC
        AwQF
  YAML
  )
}

resource "kubernetes_manifest" "viewers" {
  manifest = {
    apiVersion = "rbac.authorization.k8s.io/v1"
    kind       = "RoleBinding"
    metadata   = { name = "viewers", namespace = "written" }
    roleRef    = { apiGroup = "", kind = "ClusterRole", name = "view" }
  }
}
