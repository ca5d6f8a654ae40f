# Registers the extension tenant-metrics on a landscape without gardener-operator. Put your own registry in
# place of registry.example.com, and apply this to the garden cluster. Read docs/extension.md first.
apiVersion: core.gardener.cloud/v1
kind: ControllerDeployment
metadata:
  name: tenant-metrics
helm:
  ociRepository:
    ref: registry.example.com/fleetview/charts/gardener-extension:0.2.0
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
      # Only the Shoots that name the extension get it. Switch this on once it has run on some.
      # autoEnable: [shoot]
      clusterCompatibility: [shoot]
      workerlessSupported: false
      lifecycle:
        # A shoot's nodes never wait for us.
        reconcile: AfterWorker
        # The rights in the shoot can only be removed while its API server runs.
        delete: BeforeKubeAPIServer
        migrate: BeforeKubeAPIServer
