# Registers the extension tenant-metrics on a landscape that gardener-operator runs. Put your own registry in
# place of registry.example.com, and apply this to the runtime cluster. Read docs/extension.md first.
apiVersion: operator.gardener.cloud/v1alpha1
kind: Extension
metadata:
  name: tenant-metrics
  annotations:
    security.gardener.cloud/pod-security-enforce: restricted
spec:
  deployment:
    extension:
      helm:
        ociRepository:
          ref: registry.example.com/fleetview/charts/gardener-extension:0.2.0
      values:
        image:
          repository: registry.example.com/fleetview/gardener-extension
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
