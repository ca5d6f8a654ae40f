package garden

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
)

// projectOf returns the Project that has a namespace, or nil if there is none. known is the name
// that it had before, if any. A member may read a Project only by its name, and the
// namespace's own name does not settle that. So each hint is checked against the Project.
func (c *Client) projectOf(ctx context.Context, namespace, known string) (*projectObject, error) {
	var refusal error
	for _, hint := range []func() ([]string, error){
		func() ([]string, error) { return []string{known}, nil },
		func() ([]string, error) { return c.labelledProject(ctx, namespace) },
		func() ([]string, error) { return []string{strings.TrimPrefix(namespace, "garden-")}, nil },
		func() ([]string, error) {
			if refusal == nil {
				return nil, nil
			}
			return c.readableProjects(ctx, namespace)
		},
	} {
		names, err := hint()
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
			var project projectObject
			err = c.gardener.Get().Resource(projectKind.name).Name(name).Timeout(requestTimeout).Do(ctx).Into(&project)
			if err == nil && ptr.Deref(project.Spec.Namespace, "") == namespace {
				return &project, nil
			}
			if err != nil && !apierrors.IsNotFound(err) {
				break
			}
		}
		switch {
		case apierrors.IsForbidden(err):
			refusal = err
		case err != nil && !apierrors.IsNotFound(err):
			return nil, fmt.Errorf("find the Project of %s: %w", namespace, err)
		}
	}
	// What we may not see is not known to be gone.
	if refusal != nil {
		return nil, fmt.Errorf("find the Project of %s (%s): %w", namespace, refusedAdvice, refusal)
	}
	return nil, nil
}

// ProjectNamespace reads one Project, as its members may. The result is empty until Gardener has assigned a namespace.
func (c *Client) ProjectNamespace(ctx context.Context, name string) (string, error) {
	var project projectObject
	err := c.gardener.Get().Resource(projectKind.name).Name(name).Timeout(requestTimeout).Do(ctx).Into(&project)
	return ptr.Deref(project.Spec.Namespace, ""), err
}

// labelledProject returns the name that Gardener has put on a project's namespace.
func (c *Client) labelledProject(ctx context.Context, namespace string) ([]string, error) {
	var found corev1.Namespace
	err := c.core.Get().Resource("namespaces").Name(namespace).Timeout(requestTimeout).Do(ctx).Into(&found)
	return []string{found.Labels[constants.ProjectName]}, err
}

// readableProjects returns the Projects that our roles name.
func (c *Client) readableProjects(ctx context.Context, namespace string) (names []string, _ error) {
	rules, err := review(ctx, c, authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectRulesReview"), &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace},
	})
	for _, rule := range rules.Status.ResourceRules {
		if slices.Contains(rule.Resources, projectKind.name) && slices.Contains(rule.Verbs, "get") {
			names = append(names, rule.ResourceNames...)
		}
	}
	return names, err
}
