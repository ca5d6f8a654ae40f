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

{{/* What every pod shares. It takes $. */}}
{{- define "fleetview.pod" -}}
automountServiceAccountToken: false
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
image: {{ required "image.registry is required: where you pushed the images built from deploy/Dockerfile" $root.Values.image.registry }}/{{ last . }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{/* Egress rules. They take $. */}}
{{- define "fleetview.egress.dns" -}}
- ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
{{- end -}}

{{- define "fleetview.egress.database" -}}
- ports: [{protocol: TCP, port: {{ .Values.networkPolicy.databasePort }}}]
  to: {{ toJson .Values.networkPolicy.databaseTo }}
{{- end -}}
