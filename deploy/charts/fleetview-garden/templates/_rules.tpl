{{/* What every one of our services may do to follow the garden. It takes $. */}}
{{- define "fleetview.follow" -}}
- apiGroups: [core.gardener.cloud]
  resources: [shoots, projects]
  verbs: [list, watch]
{{- with .Values.namespaces }}
- apiGroups: [core.gardener.cloud]
  resources: [projects]
  verbs: [get]
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: {{ toJson . }}
  verbs: [get]
{{- end }}
{{- end -}}
