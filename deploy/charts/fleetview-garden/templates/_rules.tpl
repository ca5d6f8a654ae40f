{{/*
What every one of our services may do to follow the garden. It takes $. The right to Shoots stays cluster-wide even
with namespaces: a project's admin may delete a Role in their namespace, and would so stop the sync for everybody.
*/}}
{{- define "fleetview.follow" -}}
- apiGroups: [core.gardener.cloud]
  resources: {{ if .Values.namespaces }}[shoots]{{ else }}[shoots, projects]{{ end }}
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
