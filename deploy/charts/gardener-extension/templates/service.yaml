# Nothing calls this Service. Gardener derives from it the network policies that let the seed's Prometheus in.
apiVersion: v1
kind: Service
metadata:
  name: gardener-extension-tenant-metrics
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: gardener-extension-tenant-metrics
  annotations:
    networking.resources.gardener.cloud/from-all-seed-scrape-targets-allowed-ports: '[{"protocol":"TCP","port":9090}]'
    networking.resources.gardener.cloud/namespace-selectors: '[{"matchLabels":{"kubernetes.io/metadata.name":"garden"}}]'
    networking.resources.gardener.cloud/pod-label-selector-namespace-alias: extensions
spec:
  selector:
    app.kubernetes.io/name: gardener-extension-tenant-metrics
  ports:
    - {name: metrics, port: 9090, targetPort: 9090}
