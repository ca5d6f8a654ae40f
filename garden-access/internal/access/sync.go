package access

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

var errNameTaken = errors.New("a Role or RoleBinding named " + objectName + " is not ours; delete or rename it")

// sync brings one namespace to what it should have, which may be nothing.
func (c *Controller) sync(ctx context.Context, namespace string) error {
	if !c.projects.Contains(namespace) {
		return c.revoke(ctx, namespace)
	}
	if c.roles.hasNameConflict(namespace) || c.bindings.hasNameConflict(namespace) {
		// Our half of the pair would give our subjects a stranger's rules, or a stranger ours.
		return errors.Join(errNameTaken, c.revoke(ctx, namespace))
	}
	err := c.grant(ctx, namespace)
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil // the Project is on its way out
	}
	return err
}

func (c *Controller) grant(ctx context.Context, namespace string) error {
	var shoots []string
	for _, shoot := range c.shootsIn(namespace) {
		shoots = append(shoots, shoot.Name)
	}
	if err := c.roles.ensure(ctx, namespace, func(role *rbacv1.Role) { role.Rules = rulesFor(shoots) }); err != nil {
		return err
	}
	if binding, exists := c.bindings.in(namespace); exists && binding.RoleRef != roleRef {
		// A roleRef cannot be changed. The deletion's own event brings the namespace back here.
		return c.bindings.remove(ctx, namespace)
	}
	return c.bindings.ensure(ctx, namespace, func(binding *rbacv1.RoleBinding) {
		binding.RoleRef = roleRef
		binding.Subjects = c.subjects
	})
}

func (c *Controller) revoke(ctx context.Context, namespace string) error {
	return errors.Join(c.bindings.remove(ctx, namespace), c.roles.remove(ctx, namespace))
}
