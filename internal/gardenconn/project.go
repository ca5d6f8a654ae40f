package gardenconn

import (
	"context"
	"time"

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
}

func readProject(full *gardener.Project) Project {
	return Project{
		Name:              full.Name,
		Namespace:         fleet.OrZero(full.Spec.Namespace),
		UID:               string(full.UID),
		Created:           full.CreationTimestamp.UTC(),
		OrganizationLabel: full.Labels[garden.OrganizationIDLabel],
	}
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
