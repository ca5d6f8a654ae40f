{{- if .Values.migration.enabled }}
{{- $this := list $ "migrate" }}
# A hook, so that the schema is ready before any new pod starts, and a failed
# migration leaves the running release alone.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  # A migration gives up when it cannot get a lock, and is safe to repeat.
  backoffLimit: 3
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels:
        {{- include "fleetview.selector" $this | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "fleetview.pod" $ | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "fleetview.container" (list $ "collector") | nindent 10 }}
          args: [migrate{{ if .Values.migration.isolated }}, --isolated{{ end }}]
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ .Values.migration.secret | quote }}, key: DATABASE_URL}
            - {name: FLEET_SOURCE, value: {{ .Values.source | default "fundament" }}}
          resources: {{ toJson .Values.migration.resources }}
{{- if .Values.networkPolicy.enabled }}
---
# A hook too: at the first install, the release's own policies are not there yet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "fleetview.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  podSelector:
    matchLabels:
      {{- include "fleetview.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- include "fleetview.egress.dns" $ | nindent 4 }}
    {{- include "fleetview.egress.database" $ | nindent 4 }}
{{- end }}
{{- end }}
