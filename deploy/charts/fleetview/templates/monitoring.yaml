{{- $this := list $ "monitoring" }}
{{- with .Values.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "fleetview.metadata" $this | fromYaml | merge (dict "labels" (.labels | default dict)) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fleetview
      app.kubernetes.io/instance: {{ quote $.Release.Name }}
  endpoints:
    - {port: metrics, interval: 1m}
{{- end }}
{{- end }}
{{- with .Values.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "fleetview.metadata" $this | fromYaml | merge (dict "labels" (.labels | default dict)) | toYaml | nindent 2 }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}
