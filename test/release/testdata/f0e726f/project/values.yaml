replicas: "3"
