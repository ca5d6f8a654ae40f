# docs/security.md gives the reason for each verb.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetview-garden-access
rules:
  {{- include "fleetview.follow" $ | nindent 2 }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    resourceNames: [fleetview-monitoring-reader]
    verbs: [list, watch, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    resourceNames: [fleetview-monitoring-reader]
    verbs: [bind]
  # A request to create names no object, so only the admission policy can limit these.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    verbs: [create, escalate]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetview-garden-access
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetview-garden-access}
subjects:
  - {kind: ServiceAccount, name: fleetview-garden-access, namespace: {{ .Release.Namespace }}}
