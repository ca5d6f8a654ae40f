{{/* Unless noted, these take (list $ "name of a part"). */}}

{{/* Every name holds "fleetview", so that none collides with the host's own organization-api. */}}
{{- define "fleetview.name" -}}
{{- $release := (first .).Release.Name -}}
{{- $prefix := ternary $release (printf "%s-fleetview" $release) (contains "fleetview" $release) -}}
{{- printf "%s-%s" ($prefix | trunc 45 | trimSuffix "-") (last .) -}}
{{- end -}}

{{- define "fleetview.selector" -}}
app.kubernetes.io/name: fleetview
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "fleetview.metadata" -}}
name: {{ include "fleetview.name" . }}
namespace: {{ (first .).Release.Namespace }}
labels:
  {{- include "fleetview.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* The metadata of what the migration job needs, and what goes when that has succeeded. */}}
{{- define "fleetview.beforeMigration" -}}
{{ include "fleetview.metadata" . }}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: "-1"
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}

{{/* What every pod shares. It takes $. */}}
{{- define "fleetview.pod" -}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- end -}}

{{/* What every container shares. It takes (list $ "binary"). */}}
{{- define "fleetview.container" -}}
{{- $root := first . -}}
name: {{ last . }}
image: {{ required "image.registry is required: the REGISTRY that you gave to `make images`" $root.Values.image.registry | trimSuffix "/" }}/{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/* The end of a pod's one container, and the pod's volumes. It takes those by name. */}}
{{- define "fleetview.mounts" -}}
{{- with . }}
    volumeMounts:
      {{- range $volume, $_ := . }}
      - {name: {{ $volume }}, mountPath: /etc/fleetview/{{ $volume }}, readOnly: true}
      {{- end }}
volumes:
  {{- range $volume, $source := . }}
  - {{ set $source "name" $volume | toJson }}
  {{- end }}
{{- end }}
{{- end -}}

{{/* Egress rules. They take $. A policy sees a pod's port, and a shoot's CoreDNS listens on 8053. */}}
{{- define "fleetview.egress.dns" -}}
- ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}, {protocol: UDP, port: 8053}, {protocol: TCP, port: 8053}]
{{- end -}}

{{- define "fleetview.egress.database" -}}
- ports: [{protocol: TCP, port: {{ .Values.networkPolicy.databasePort }}}]
  to: {{ toJson .Values.networkPolicy.databaseTo }}
{{- end -}}

{{- define "fleetview.egress.https" -}}
- ports:
    {{- range .Values.networkPolicy.httpsPorts }}
    - {protocol: TCP, port: {{ . }}}
    {{- end }}
  # Anywhere but the link-local ranges, where clouds serve credentials. Some network plugins match no pod by its address.
  to:
    - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
    - ipBlock: {cidr: "::/0", except: ["fe80::/10"]}
    - namespaceSelector: {}
{{- range .Values.networkPolicy.extraEgress }}
- {{ toJson . }}
{{- end }}
{{- end -}}
