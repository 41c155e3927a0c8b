resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop"
    labels = { team = "sales", "pod-security.kubernetes.io/warn" = "baseline" }
  }
}

resource "kubernetes_config_map" "settings" {
  metadata {
    name      = "settings"
    namespace = "default"
  }
  data = {
    workers       = 4
    verbose       = true
    "server.conf" = <<-TEXT
      listen 80;
    TEXT
  }
  binary_data = { logo = "aGk=" }
}

resource "kubernetes_secret_v1" "certificate" {
  metadata {
    generate_name = "certificate-"
  }
  type        = "kubernetes.io/tls"
  immutable   = true
  data        = { "tls.crt" = "some text", note = 1234 }
  binary_data = { "tls.key" = "aGk=" }
}

resource "kubernetes_service_account" "web" {
  metadata {
    name   = "web"
    labels = { app = "web" }
  }
  automount_service_account_token = "false"
  image_pull_secret {
    name = "registry"
  }
  secret {
    name = "token"
  }
}

resource "kubernetes_role_v1" "reader" {
  metadata {
    name = "reader"
  }
  rule {
    api_groups     = [""]
    resources      = ["pods", "secrets"]
    resource_names = ["web"]
    verbs          = ["get", "list"]
  }
}

resource "kubernetes_cluster_role" "reader" {
  metadata {
    name = "shop:reader"
  }
  rule {
    api_groups = ["apps"]
    resources  = ["deployments"]
    verbs      = ["get"]
  }
  rule {
    non_resource_urls = ["/healthz"]
    verbs             = ["get"]
  }
  aggregation_rule {
    cluster_role_selectors {
      match_labels = { reads = "true" }
    }
  }
}

resource "kubernetes_role_binding" "reader" {
  metadata {
    name = "reader"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = "reader"
  }
  subject {
    kind = "ServiceAccount"
    name = "web"
  }
  subject {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Group"
    name      = "sales"
  }
}

resource "kubernetes_cluster_role_binding_v1" "reader" {
  metadata {
    name = "shop:reader"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "view"
  }
  subject {
    api_group = ""
    kind      = "ServiceAccount"
    name      = "web"
    namespace = "shop"
  }
}

resource "kubernetes_service_v1" "web" {
  metadata {
    name = "web"
  }
  wait_for_load_balancer = false
  spec {
    type                        = "LoadBalancer"
    selector                    = { app = "web" }
    external_traffic_policy     = "Local"
    load_balancer_class         = "example.com/edge"
    load_balancer_source_ranges = ["10.0.0.0/8"]
    session_affinity            = "ClientIP"
    session_affinity_config {
      client_ip {
        timeout_seconds = 600
      }
    }
    port {
      name        = "http"
      port        = "80"
      target_port = "8080"
    }
    port {
      name        = "dns"
      port        = 53
      protocol    = "UDP"
      target_port = "dns"
      node_port   = 30053
    }
  }
}

resource "kubernetes_ingress_v1" "web" {
  metadata {
    name = "web"
  }
  spec {
    ingress_class_name = "edge"
    tls {
      hosts       = ["shop.example.com"]
      secret_name = "certificate"
    }
    rule {
      host = "shop.example.com"
      http {
        path {
          path      = "/api"
          path_type = "Prefix"
          backend {
            service {
              name = "api"
              port {
                name = "http"
              }
            }
          }
        }
        path {
          backend {
            service {
              name = "web"
              port {
                number = 80
              }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_persistent_volume_claim" "orders" {
  metadata {
    name = "orders"
  }
  wait_until_bound = false
  spec {
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "fast"
    volume_mode        = "Filesystem"
    resources {
      requests = { storage = "5Gi" }
    }
  }
}

resource "kubernetes_deployment_v1" "web" {
  metadata {
    name = "web"
  }
  wait_for_rollout = false
  timeouts {
    create = "1m"
  }
  spec {
    replicas          = "2"
    min_ready_seconds = 5
    selector {
      match_labels = { app = "web" }
    }
    strategy {
      type = "RollingUpdate"
      rolling_update {
        max_surge       = "1"
        max_unavailable = 0
      }
    }
    template {
      metadata {
        labels = { app = "web", version = 2 }
      }
      spec {
        service_account_name = "web"
        node_selector        = { disk = "ssd" }
        security_context {
          fs_group = 2000
          seccomp_profile {
            type = "RuntimeDefault"
          }
        }
        container {
          name              = "web"
          image             = "example.com/web:1"
          image_pull_policy = "Always"
          args              = ["--port", 8080]
          port {
            name           = "http"
            container_port = 8080
          }
          env {
            name  = "WORKERS"
            value = 4
          }
          env {
            name = "TOKEN"
            value_from {
              secret_key_ref {
                name = "token"
                key  = "token"
              }
            }
          }
          env_from {
            config_map_ref {
              name = "settings"
            }
          }
          resources {
            limits   = { cpu = 0.5, memory = "512Mi" }
            requests = { cpu = "250m" }
          }
          readiness_probe {
            period_seconds = 5
            http_get {
              path = "/ready"
              port = "http"
              http_header {
                name  = "X-Probe"
                value = "ready"
              }
            }
          }
          liveness_probe {
            tcp_socket {
              port = 8080
            }
          }
          security_context {
            run_as_user = "1000"
            capabilities {
              drop = ["ALL"]
            }
          }
          volume_mount {
            name       = "settings"
            mount_path = "/etc/web"
            read_only  = true
          }
        }
        volume {
          name = "settings"
          config_map {
            name         = "settings"
            default_mode = "0440"
            items {
              key  = "server.conf"
              path = "server.conf"
            }
          }
        }
        volume {
          name = "cache"
          empty_dir {}
        }
      }
    }
  }
}

resource "kubernetes_stateful_set" "store" {
  metadata {
    name = "store"
  }
  spec {
    service_name          = "store"
    replicas              = 3
    pod_management_policy = "Parallel"
    selector {
      match_labels = { app = "store" }
    }
    update_strategy {
      type = "RollingUpdate"
      rolling_update {
        partition = 1
      }
    }
    template {
      metadata {
        labels = { app = "store" }
      }
      spec {
        affinity {
          pod_anti_affinity {
            required_during_scheduling_ignored_during_execution {
              topology_key = "kubernetes.io/hostname"
              label_selector {
                match_expressions {
                  key      = "app"
                  operator = "In"
                  values   = ["store"]
                }
              }
            }
          }
        }
        init_container {
          name    = "prepare"
          image   = "example.com/store:1"
          command = ["prepare"]
        }
        container {
          name  = "store"
          image = "example.com/store:1"
          volume_mount {
            name       = "data"
            mount_path = "/data"
            sub_path   = "store"
          }
        }
      }
    }
    volume_claim_template {
      metadata {
        name = "data"
      }
      spec {
        access_modes = ["ReadWriteOnce"]
        resources {
          requests = { storage = "1Gi" }
        }
      }
    }
  }
}

resource "kubernetes_daemonset" "agent" {
  metadata {
    name = "agent"
  }
  spec {
    selector {
      match_labels = { app = "agent" }
    }
    strategy {
      rolling_update {
        max_unavailable = "10%"
      }
    }
    template {
      metadata {
        labels = { app = "agent" }
      }
      spec {
        host_network = true
        dns_policy   = "ClusterFirstWithHostNet"
        dns_config {
          option {
            name = "edns0"
          }
        }
        toleration {
          key    = "dedicated"
          value  = "agents"
          effect = "NoSchedule"
        }
        container {
          name  = "agent"
          image = "example.com/agent:1"
          env {
            name = "NODE"
            value_from {
              field_ref {
                field_path = "spec.nodeName"
              }
            }
          }
        }
        volume {
          name = "logs"
          host_path {
            path = "/var/log"
            type = "Directory"
          }
        }
        volume {
          name = "identity"
          projected {
            sources {
              secret {
                name = "token"
              }
              service_account_token {
                path = "token"
              }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_job" "migrate" {
  metadata {
    name = "migrate"
  }
  wait_for_completion = false
  spec {
    completion_mode            = "Indexed"
    completions                = 2
    active_deadline_seconds    = 600
    ttl_seconds_after_finished = "60"
    template {
      metadata {}
      spec {
        container {
          name  = "migrate"
          image = "example.com/web:1"
        }
      }
    }
  }
}

resource "kubernetes_cron_job_v1" "report" {
  metadata {
    name = "report"
  }
  spec {
    schedule           = "0 3 * * *"
    timezone           = "Etc/UTC"
    concurrency_policy = "Forbid"
    job_template {
      metadata {}
      spec {
        backoff_limit = 2
        template {
          metadata {}
          spec {
            restart_policy = "OnFailure"
            container {
              name  = "report"
              image = "example.com/report:1"
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "web" {
  metadata {
    name = "web"
  }
  spec {
    min_replicas = 2
    max_replicas = 5
    scale_target_ref {
      api_version = "apps/v1"
      kind        = "Deployment"
      name        = "web"
    }
    metric {
      type = "Resource"
      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = 70
        }
      }
    }
    behavior {
      scale_down {
        select_policy = "Min"
        policy {
          type           = "Pods"
          value          = 1
          period_seconds = 60
        }
      }
    }
  }
}

resource "kubernetes_network_policy" "web" {
  metadata {
    name = "web"
  }
  spec {
    policy_types = ["Ingress", "Egress"]
    pod_selector {}
    egress {}
    ingress {
      ports {
        port     = "8080"
        protocol = "TCP"
      }
      from {
        ip_block {
          cidr   = "10.0.0.0/8"
          except = ["10.1.0.0/16"]
        }
      }
    }
  }
}

resource "kubernetes_pod_disruption_budget_v1" "web" {
  metadata {
    name = "web"
  }
  spec {
    max_unavailable = "1"
    selector {
      match_labels = { app = "web" }
    }
  }
}
