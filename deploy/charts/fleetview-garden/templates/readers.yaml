{{- $accounts := list "fleetview-collector" "fleetview-organization-api" "fleetview-garden-access" }}
{{- range $accounts }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace }}
automountServiceAccountToken: false
---
{{- end }}
# No secret is here: garden-access grants those by name, namespace by namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetview-reader
rules:
  {{- include "fleetview.follow" $ | nindent 2 }}
  # A shoot's URL must lie in a Seed's ingress domain.
  - apiGroups: [core.gardener.cloud]
    resources: [seeds]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetview-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetview-reader}
subjects:
  - {kind: ServiceAccount, name: fleetview-collector, namespace: {{ .Release.Namespace }}}
  - {kind: ServiceAccount, name: fleetview-organization-api, namespace: {{ .Release.Namespace }}}
---
# For forced upgrades, which only the collector reads. It is cluster-wide for the same reason as the right to Shoots.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetview-collector
rules:
  - apiGroups: [core.gardener.cloud]
    resources: [cloudprofiles, namespacedcloudprofiles]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetview-collector
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetview-collector}
subjects:
  - {kind: ServiceAccount, name: fleetview-collector, namespace: {{ .Release.Namespace }}}
