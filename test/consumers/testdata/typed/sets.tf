resource "kubernetes_endpoints_v1" "folded" {
  metadata {
    name        = "folded"
    annotations = { "example.com/case" = "folded" }
  }
  subset {
    address { ip = "10.0.0.1" }
    address { ip = "10.0.0.1" }
    port { port = 80 }
    port {
      protocol = "TCP"
      port     = "80"
    }
  }
}

resource "kubernetes_endpoints_v1" "apart" {
  metadata {
    name        = "apart"
    annotations = { "example.com/case" = "apart" }
  }
  subset {
    address { ip = "10.0.0.1" }
    port { port = 80 }
    port { port = 81 }
  }
}

# Other arguments of this name are sets.
resource "kubernetes_job_v1" "listed" {
  metadata {
    name        = "listed"
    annotations = { "example.com/case" = "listed" }
  }
  spec {
    pod_failure_policy {
      rule {
        action = "FailJob"
        on_exit_codes {
          container_name = "job"
          operator       = "In"
          values         = [1, 1]
        }
      }
    }
    template {
      metadata { name = "job" }
      spec {
        container {
          name  = "job"
          image = "job:1"
        }
      }
    }
  }
}
