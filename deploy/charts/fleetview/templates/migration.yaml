{{- if .Values.migration.enabled }}
{{- $this := list $ "migrate" }}
{{- $name := include "fleetview.name" $this }}
{{- $writesSecrets := .Values.migration.secrets }}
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
      {{- if $writesSecrets }}
      serviceAccountName: {{ $name }}
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      restartPolicy: Never
      containers:
        - {{- include "fleetview.container" (list $ "collector") | nindent 10 }}
          args: [migrate{{ if .Values.migration.isolated }}, --isolated{{ end }}]
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ .Values.migration.secret | quote }}, key: DATABASE_URL}
            - {name: FLEET_SOURCE, value: {{ .Values.source | default "fundament" }}}
            {{- range $key, $value := include "fleetview.databaseSettings" $ | fromYaml }}
            - {name: {{ $key }}, value: {{ quote $value }}}
            {{- end }}
            {{- if $writesSecrets }}
            - {name: PART_SECRETS, value: {{ include "fleetview.partSecrets" $ | quote }}}
            {{- end }}
          resources: {{ toJson .Values.migration.resources }}
      {{- include "fleetview.mounts" (include "fleetview.volumes" (list $ (dict "login" "administrator")) | fromYaml) | nindent 6 }}
{{- if $writesSecrets }}
{{- $secrets := list }}
{{- range (include "fleetview.partSecrets" $ | fromJson).parts }}{{ $secrets = append $secrets .secret }}{{ end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "fleetview.beforeMigration" $this | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "fleetview.beforeMigration" $this | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: {{ append $secrets .Values.migration.secret | toJson }}}
  {{- with $secrets }}
  - {apiGroups: [""], resources: [secrets], verbs: [update], resourceNames: {{ toJson . }}}
  # A request to create names no object.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "fleetview.beforeMigration" $this | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}]
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
# A hook too: at the first install, the release's own policies are not there yet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "fleetview.beforeMigration" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "fleetview.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- include "fleetview.egress.dns" $ | nindent 4 }}
    {{- include "fleetview.egress.database" $ | nindent 4 }}
    {{- if $writesSecrets }}
    {{- include "fleetview.egress.https" $ | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
