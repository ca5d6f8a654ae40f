package gardenconn

import (
	"context"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fleetview-dev/fleetview/internal/text"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Project is a Gardener Project.
type Project struct {
	Name string
	// Namespace is empty until Gardener has assigned one.
	Namespace string
	UID       string
	Created   time.Time
	// OrganizationLabel is the value of garden.OrganizationIDLabel, if it has that.
	OrganizationLabel string
	// Facts is shared by its Shoots.
	Facts *fleet.ProjectFacts
}

func readProject(full *gardener.Project) Project {
	return Project{
		Name:              full.Name,
		Namespace:         fleet.OrZero(full.Spec.Namespace),
		UID:               string(full.UID),
		Created:           full.CreationTimestamp.UTC(),
		OrganizationLabel: full.Labels[garden.OrganizationIDLabel],
		Facts: &fleet.ProjectFacts{
			LabelSet:   fleet.BoundLabels(full.Labels),
			Contact:    text.Line(contactOf(fleet.OrZero(full.Spec.Owner)), maxMessage),
			CostObject: text.Line(strings.TrimSpace(full.Annotations[costObjectAnnotation]), maxMessage),
			Deletion:   fleet.OrZero(full.Status.StaleAutoDeleteTimestamp).UTC(),
		},
	}
}

// costObjectAnnotation is where the Gardener dashboard keeps a Project's cost centre.
const costObjectAnnotation = "billing.gardener.cloud/costObject"

func contactOf(owner rbacv1.Subject) string {
	if owner.Kind == rbacv1.ServiceAccountKind {
		return "system:serviceaccount:" + owner.Namespace + ":" + owner.Name
	}
	return owner.Name
}

// ListProjects asks the garden for those that a client follows.
func ListProjects(ctx context.Context, client *garden.Client) ([]Project, error) {
	return garden.Projects(client, readProject).List(ctx)
}

// ByNamespace returns the Project that has each. Gardener gives a namespace to the first that asks, and fails the others.
func ByNamespace(projects []Project) map[string]Project {
	owners := make(map[string]Project, len(projects))
	for _, project := range projects {
		if first, taken := owners[project.Namespace]; !taken || project.Created.Before(first.Created) {
			owners[project.Namespace] = project
		}
	}
	return owners
}
