apiVersion: v1
kind: ServiceAccount
metadata:
  name: gardener-extension-tenant-metrics
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gardener-extension-tenant-metrics
rules:
  - apiGroups: [extensions.gardener.cloud]
    resources: [extensions]
    verbs: [get, list, watch, patch]
  - apiGroups: [extensions.gardener.cloud]
    resources: [extensions/status]
    verbs: [patch, update]
  - apiGroups: [extensions.gardener.cloud]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [monitoring.coreos.com]
    resources: [scrapeconfigs]
    resourceNames: [shoot-cadvisor]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # RBAC cannot limit create by name.
  - apiGroups: [resources.gardener.cloud]
    resources: [managedresources]
    verbs: [create]
  - apiGroups: [resources.gardener.cloud]
    resources: [managedresources]
    resourceNames: [extension-tenant-metrics-seed, extension-tenant-metrics-shoot]
    verbs: [get, update, patch, delete]
  # A managed resource's secret has a hash of its content in its name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gardener-extension-tenant-metrics
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gardener-extension-tenant-metrics}
subjects:
  - {kind: ServiceAccount, name: gardener-extension-tenant-metrics, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gardener-extension-tenant-metrics
  namespace: {{ .Release.Namespace }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [tenant-metrics-leader, gardener-extension-heartbeat]
    verbs: [get, update, patch]
  # Leader election records who took the lease.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gardener-extension-tenant-metrics
  namespace: {{ .Release.Namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener-extension-tenant-metrics}
subjects:
  - {kind: ServiceAccount, name: gardener-extension-tenant-metrics, namespace: {{ .Release.Namespace }}}
