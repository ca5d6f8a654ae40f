{{- define "fleetview.kubeconfig" -}}
apiVersion: v1
kind: Config
current-context: garden
contexts: [{name: garden, context: {cluster: garden, user: fleetview}}]
clusters:
  - name: garden
    cluster:
      server: {{ quote .Values.garden.server }}
      {{- with .Values.garden.certificateAuthorityData }}
      certificate-authority-data: {{ nospace . | quote }}
      {{- end }}
users: [{name: fleetview, user: {tokenFile: /etc/fleetview/garden-token/token}}]
{{- end -}}

{{- if .Values.garden.server }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "fleetview.metadata" (list $ "garden") | nindent 2 }}
data:
  kubeconfig: {{ include "fleetview.kubeconfig" $ | quote }}
{{- else if .Values.garden.certificateAuthorityData }}
{{- fail "garden.certificateAuthorityData needs garden.server" }}
{{- end }}
{{- range $part := include "fleetview.parts" . | fromYaml }}
{{- with include "fleetview.requestedToken" (list $ $part) }}
---
# Gardener's token requestor adds the key token, and renews it.
apiVersion: v1
kind: Secret
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace }}
  labels:
    resources.gardener.cloud/purpose: token-requestor
    resources.gardener.cloud/class: garden
  annotations:
    serviceaccount.resources.gardener.cloud/name: {{ $part.account }}
    serviceaccount.resources.gardener.cloud/namespace: {{ quote $.Values.garden.serviceAccountNamespace }}
    serviceaccount.resources.gardener.cloud/token-expiration-duration: 12h
{{- end }}
{{- end }}
