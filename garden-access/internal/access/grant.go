package access

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/common/garden"
)

const (
	// objectName is that of the Role and the RoleBinding. The chart's rights and admission policy name it too.
	objectName = "fleetview-monitoring-reader"
	// manager is the field manager of our writes, and the value of managedByLabel.
	manager        = "fleetview-garden-access"
	managedByLabel = "app.kubernetes.io/managed-by"
)

var roleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: objectName}

// rulesFor lets the holder get the monitoring secret and the CA of exactly these shoots.
func rulesFor(shoots []string) []rbacv1.PolicyRule {
	if len(shoots) == 0 {
		return nil // a rule without names would grant every name
	}
	var secrets, configMaps []string
	for _, shoot := range slices.Sorted(slices.Values(shoots)) {
		// Older gardens publish the CA only as a Secret.
		secrets = append(secrets, shoot+garden.CASuffix, shoot+garden.MonitoringSuffix)
		configMaps = append(configMaps, shoot+garden.CASuffix)
	}
	get := func(resource string, names []string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{resource}, ResourceNames: names}
	}
	return []rbacv1.PolicyRule{get("secrets", secrets), get("configmaps", configMaps)}
}

// isManaged also knows an object by the API server's record of who wrote it, so that
// taking the label off is an edit like any other and cannot make access outlive its project.
func isManaged(object metav1.Object) bool {
	wroteIt := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager }
	return object.GetLabels()[managedByLabel] == manager || slices.ContainsFunc(object.GetManagedFields(), wroteIt)
}
