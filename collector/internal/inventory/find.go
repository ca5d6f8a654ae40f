package inventory

import (
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Find picks the cluster that an operator names by id or as ORG/NAME.
func Find(live []store.LiveCluster, reference string) (store.LiveCluster, error) {
	reference = strings.TrimSpace(reference)
	id, err := uuid.Parse(reference)
	isID := err == nil
	if !isID && !strings.Contains(reference, "/") {
		return store.LiveCluster{}, fmt.Errorf("%q is neither a cluster's id nor ORG/NAME", reference)
	}

	var found store.LiveCluster
	var ids []string
	for _, cluster := range live {
		if (isID && cluster.ID == id) || cluster.Organization+"/"+cluster.Name == reference {
			found = cluster
			ids = append(ids, cluster.ID.String())
		}
	}
	switch len(ids) {
	case 1:
		return found, nil
	case 0:
		return found, fmt.Errorf("there is no live cluster %q", reference)
	default:
		return found, fmt.Errorf("%q fits several clusters; name one by its id: %s", reference, strings.Join(ids, ", "))
	}
}

// Label returns ORG/NAME, fit for a terminal.
func Label(cluster store.LiveCluster) string {
	return text.Name(cluster.Organization) + "/" + text.Name(cluster.Name)
}

// WhyUnscheduled says why a cluster has no turn in a round.
func WhyUnscheduled(cluster store.LiveCluster) string {
	return fmt.Sprintf("its status is %s, and it has no Shoot that is awake and has once been created", cluster.Status)
}
