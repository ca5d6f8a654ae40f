apiVersion: apps/v1
kind: Deployment
metadata:
  name: gardener-extension-tenant-metrics
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: gardener-extension-tenant-metrics
  annotations:
    # Without this, a broken controller makes the seed unhealthy, and Gardener then stops all shoots there.
    resources.gardener.cloud/skip-health-check: "true"
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: gardener-extension-tenant-metrics
  template:
    metadata:
      # The seed's Prometheus finds the pods of extensions by these.
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
        prometheus.io/name: gardener-extension-tenant-metrics
      labels:
        app.kubernetes.io/name: gardener-extension-tenant-metrics
        networking.gardener.cloud/to-dns: allowed
        networking.gardener.cloud/to-runtime-apiserver: allowed
    spec:
      serviceAccountName: gardener-extension-tenant-metrics
      priorityClassName: {{ .Values.priorityClassName | quote }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: extension
          image: {{ required "image.repository is required: the image built with BINARY=gardener-extension" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          env:
            - {name: EXTENSION_NAMESPACE, value: {{ .Release.Namespace | quote }}}
            - {name: KUBE_STATE_METRICS_IMAGE, value: {{ .Values.kubeStateMetricsImage | quote }}}
            - {name: SAMPLE_LIMIT, value: {{ .Values.sampleLimit | int64 | quote }}}
            - {name: NODE_SAMPLE_LIMIT, value: {{ .Values.nodeSampleLimit | int64 | quote }}}
            - {name: EXPORTER_MEMORY_LIMIT, value: {{ .Values.exporterMemoryLimit | default "1Gi" | quote }}}
            - {name: LOG_LEVEL, value: {{ .Values.logLevel | quote }}}
            - {name: METRICS_ADDR, value: ":9090"}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /livez, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
