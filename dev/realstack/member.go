//go:build e2e

package realstack

import (
	"context"
	"slices"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/component/garden/projectrbac"
	"github.com/gardener/gardener/pkg/component/garden/system/virtual"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// Member makes a service account a member of a namespace's Project. Its roles come from Gardener's own code.
func (a *APIServer) Member(ctx context.Context, namespace string) (Identity, error) {
	identity, err := a.ServiceAccount(ctx, namespace, "member")
	if err != nil {
		return identity, err
	}
	if err := a.applyGardenRoles(ctx); err != nil {
		return identity, err
	}
	project := ProjectOf(namespace)
	if err := a.Client.Get(ctx, client.ObjectKeyFromObject(project), project); err != nil {
		return identity, err
	}
	project.Spec.Members = []corev1beta1.ProjectMember{{
		Subject: rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "member"}, Role: corev1beta1.ProjectMemberAdmin,
	}}
	rbac, err := projectrbac.New(a.Client, project)
	if err != nil {
		return identity, err
	}
	return identity, rbac.Deploy(ctx)
}

// applyGardenRoles also aggregates them, because no controller runs here to do that.
func (a *APIServer) applyGardenRoles(ctx context.Context) error {
	const namespace = "garden"
	scratch := fake.NewClientBuilder().WithScheme(a.Client.Scheme()).Build()
	if err := virtual.New(scratch, namespace, virtual.Values{}).Deploy(ctx); err != nil {
		return err
	}
	objects, err := ManagedObjects(ctx, scratch, namespace)
	if err != nil {
		return err
	}
	roles := OfType[*rbacv1.ClusterRole](objects)
	for _, role := range roles {
		if aggregation := role.AggregationRule; aggregation != nil {
			role.AggregationRule = nil
			for _, part := range roles {
				if slices.ContainsFunc(aggregation.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
					return labels.SelectorFromSet(s.MatchLabels).Matches(labels.Set(part.Labels))
				}) {
					role.Rules = append(role.Rules, part.Rules...)
				}
			}
		}
		if err := a.Apply(ctx, role); err != nil {
			return err
		}
	}
	// One of these lets everybody who is signed in read Seeds.
	for _, binding := range OfType[*rbacv1.ClusterRoleBinding](objects) {
		if err := a.Apply(ctx, binding); err != nil {
			return err
		}
	}
	return nil
}
