# Registers the extension tenant-metrics for all shoots. Put your own registry in
# place of registry.example.com, and apply this to the garden cluster.
apiVersion: core.gardener.cloud/v1
kind: ControllerDeployment
metadata:
  name: tenant-metrics
helm:
  ociRepository:
    ref: registry.example.com/fleetview/charts/gardener-extension:0.1.0
  values:
    image:
      repository: registry.example.com/fleetview/gardener-extension
---
apiVersion: core.gardener.cloud/v1beta1
kind: ControllerRegistration
metadata:
  name: tenant-metrics
  annotations:
    security.gardener.cloud/pod-security-enforce: restricted
spec:
  deployment:
    deploymentRefs:
      - name: tenant-metrics
  resources:
    - kind: Extension
      type: tenant-metrics
      autoEnable: [shoot]
      clusterCompatibility: [shoot]
      workerlessSupported: false
      # The rights in the shoot can only be written and removed while its API server runs.
      lifecycle:
        reconcile: AfterKubeAPIServer
        delete: BeforeKubeAPIServer
        migrate: BeforeKubeAPIServer
