resource "kubernetes_deployment_v1" "case_0" {
  metadata {
    name        = "web"
    annotations = { "example.com/case" = "case_0" }
  }
  spec {
    template {
      metadata {
        labels = { app = "web", version = 1.10 }
      }
      spec {
        container {
          name              = "web"
          image             = "example.com/web:${terraform.workspace}"
          image_pull_policy = "always" # the tag moves
          resources {
            limits = {
              cpu    = 0.5
              memory = "1GiB"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_service" "case_1" {
  metadata {
    name        = "web"
    annotations = { "example.com/case" = "case_1" }
  }
  spec {
    dynamic "port" {
      for_each = { http = 80 }
      content {
        name     = port.key
        port     = port.value
        protocol = "tcp"
      }
    }
  }
}

resource "kubernetes_persistent_volume_claim_v1" "case_2" {
  metadata {
    name        = "orders"
    annotations = { "example.com/case" = "case_2" }
  }
  spec {
    access_modes = ["readWriteOnce"]
    resources {
      requests = { storage = "5GB" }
    }
  }
}
