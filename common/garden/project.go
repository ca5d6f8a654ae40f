package garden

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Project is a Gardener Project.
type Project struct {
	Name string
	// Namespace is empty until Gardener has assigned one.
	Namespace string
	UID       string
	Created   time.Time
	// OrganizationLabel is the value of OrganizationIDLabel, if it has that.
	OrganizationLabel string
}

func newProject(full *projectObject) Project {
	project := Project{Name: full.Name, UID: string(full.UID), Created: full.CreationTimestamp.Time, OrganizationLabel: full.Labels[OrganizationIDLabel]}
	if full.Spec.Namespace != nil {
		project.Namespace = *full.Spec.Namespace
	}
	return project
}

// ListProjects returns those that a ProjectInformer would hold now.
func (c *Client) ListProjects(ctx context.Context) ([]Project, error) {
	listed, err := c.projectFeed().list(ctx)
	if err != nil {
		return nil, err
	}
	projects := make([]Project, len(listed.Items))
	for i, item := range listed.Items {
		projects[i] = ProjectOf(item)
	}
	return projects, nil
}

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
			err = c.gardener.Get().Resource(projectResource.name).Name(name).Timeout(requestTimeout).Do(ctx).Into(&project)
			if err == nil && newProject(&project).Namespace == namespace {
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

// labelledProject returns the name that Gardener has put on a project's namespace.
func (c *Client) labelledProject(ctx context.Context, namespace string) ([]string, error) {
	var found corev1.Namespace
	err := c.core.Get().Resource("namespaces").Name(namespace).Timeout(requestTimeout).Do(ctx).Into(&found)
	return []string{found.Labels[constants.ProjectName]}, err
}

// readableProjects returns the Projects that our roles name.
func (c *Client) readableProjects(ctx context.Context, namespace string) (names []string, _ error) {
	rules, err := review(ctx, c, "SelfSubjectRulesReview", &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace},
	})
	for _, rule := range rules.Status.ResourceRules {
		if slices.Contains(rule.Resources, projectResource.name) && slices.Contains(rule.Verbs, "get") {
			names = append(names, rule.ResourceNames...)
		}
	}
	return names, err
}
