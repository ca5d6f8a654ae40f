// Package live asks clusters what they use. It trusts the Scope that it is given:
// a caller is authorized before there is one.
package live

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// Scope is what a caller asked about: clusters, or one project on one cluster.
type Scope struct {
	// Organization is whose budgets it is charged to.
	Organization uuid.UUID
	// Clusters is empty for a project without namespaces, so that nothing is asked.
	Clusters []Cluster
	Project  *Project
	// Deleted, if set, returns what has left the scope since a time. It is not asked, so a time series lacks it.
	Deleted func(ctx context.Context, since time.Time) ([]Deleted, error)
}

// Deleted is the life of a cluster, or of a project's namespace on it.
type Deleted struct {
	Cluster     uuid.UUID
	From, Until time.Time
}

// Cluster is a cluster to ask.
type Cluster struct {
	shoots.Cluster
	Name    string
	Ready   bool
	Created time.Time
}

// Project is a project's part of its cluster.
type Project struct {
	// Names are all that its namespaces may be called on the cluster.
	Names []string
	// Ambiguous means that a namespace is missing from Names, because its pods
	// cannot be told from another's. The project's sums are then unknown.
	Ambiguous bool
}

// NewProject picks a project's namespaces from all live ones of its cluster.
func NewProject(id uuid.UUID, namespaces []kubename.Namespace) *Project {
	project := &Project{}
	ambiguous := kubename.Ambiguous(namespaces)
	for _, namespace := range namespaces {
		switch {
		case namespace.ProjectID != id:
		case ambiguous[namespace.ID]:
			project.Ambiguous = true
		default:
			project.Names = append(project.Names, namespace.Readable(), namespace.Hashed())
		}
	}
	return project
}

// Empty reports whether the project has no namespace.
func (p *Project) Empty() bool { return len(p.Names) == 0 && !p.Ambiguous }

// Reason is why a cluster gave no answer, in terms that a tenant may hear.
type Reason = organizationv1.UnavailableReason

// The obstacles.
const (
	None         = organizationv1.UnavailableReason_UNAVAILABLE_REASON_UNSPECIFIED
	Unreachable  = organizationv1.UnavailableReason_UNAVAILABLE_REASON_UNREACHABLE
	NotReady     = organizationv1.UnavailableReason_UNAVAILABLE_REASON_NOT_READY
	Hibernated   = organizationv1.UnavailableReason_UNAVAILABLE_REASON_HIBERNATED
	NotMonitored = organizationv1.UnavailableReason_UNAVAILABLE_REASON_NOT_MONITORED
	Ambiguous    = organizationv1.UnavailableReason_UNAVAILABLE_REASON_AMBIGUOUS_NAMESPACE
	Pending      = organizationv1.UnavailableReason_UNAVAILABLE_REASON_PENDING
	TooLarge     = organizationv1.UnavailableReason_UNAVAILABLE_REASON_TOO_LARGE
)
