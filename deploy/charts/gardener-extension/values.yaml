image:
  # Required: <registry>/gardener-extension, as `make images` pushes it.
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
imagePullSecrets: []

# The image that runs for each shoot.
kubeStateMetricsImage: registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0
# The most series that tenant-metrics may store for a shoot, and tenant-cadvisor for a node.
sampleLimit: 115000
nodeSampleLimit: 5000
# The memory limit of each shoot's exporter, and the most that its VPA may request.
exporterMemoryLimit: 1Gi

# One replica works; the others wait for its lease.
replicas: 2
priorityClassName: gardener-system-900
logLevel: info
resources:
  requests: {cpu: 20m, memory: 96Mi}
  limits: {memory: 512Mi}
