package gardenconn

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// A watch can stall without any sign. These lists are for a sync that is about to undo what another has seen.

// Listed is the Shoots of some namespaces, as the garden has them now.
type Listed struct {
	shoots map[string]fleet.ShootFacts
	ours   map[string]bool
	// readable is empty if all namespaces are.
	readable []string
}

// Ours returns the Shoot with a UID, if it exists within our scope.
func (l Listed) Ours(uid string) (fleet.ShootFacts, bool) {
	shoot, found := l.shoots[uid]
	return shoot, found && l.ours[shoot.Namespace]
}

// Outside reports whether a Shoot exists outside of our scope, or may.
func (l Listed) Outside(uid, namespace string) bool {
	_, found := l.shoots[uid]
	return found && !l.ours[namespace] || len(l.readable) > 0 && !slices.Contains(l.readable, namespace)
}

// ListShoots asks the garden.
func (f *Facts) ListShoots(ctx context.Context, namespaces []string) (Listed, error) {
	ours, err := f.listNamespaces(ctx)
	if err != nil {
		return Listed{}, err
	}
	listed := Listed{shoots: map[string]fleet.ShootFacts{}, ours: ours, readable: f.client.Scope().Namespaces}
	shoots, err := garden.Shoots(f.client, readShoot).Covering(namespaces).List(ctx)
	for _, shoot := range shoots {
		listed.shoots[shoot.UID] = shoot
	}
	return listed, err
}

// ListProjects asks the garden for the UIDs of those that are ours.
func (f *Facts) ListProjects(ctx context.Context) (map[string]bool, error) {
	projects, err := ListProjects(ctx, f.client)
	uids := make(map[string]bool, len(projects))
	for _, project := range projects {
		uids[project.UID] = true
	}
	return uids, err
}

// ListSeeds asks the garden.
func (f *Facts) ListSeeds(ctx context.Context) (map[string]fleet.Seed, error) {
	ctx, cancel := context.WithTimeout(ctx, viewWait)
	defer cancel()
	seeds, err := garden.Seeds(f.client, readSeed).List(ctx)
	return f.seedsByName(ctx, seeds), err
}

// ConfirmsProfiles reports whether the garden has just the profiles of a view. A list that fails gets its reading in the view.
func (f *Facts) ConfirmsProfiles(ctx context.Context, view View) bool {
	ctx, cancel := context.WithTimeout(ctx, viewWait)
	defer cancel()
	listed := map[string]*Profile{}
	for resource, all := range profileResources(f.client) {
		if view.Readings[resource].Denied {
			continue
		}
		profiles, err := all.List(ctx)
		if err != nil {
			view.Readings[resource] = ReadingOf(err)
			return false
		}
		for _, profile := range profiles {
			listed[profile.Name] = profile
		}
	}
	return equality.Semantic.DeepEqual(listed, view.Profiles)
}

// HasClaim asks the garden whether a Shoot within our scope carries a cluster's id.
func (f *Facts) HasClaim(ctx context.Context, cluster uuid.UUID) (bool, error) {
	claims, err := f.client.ListShoots(ctx, garden.ClusterIDLabel+"="+cluster.String())
	if err != nil || len(claims) == 0 {
		return false, err
	}
	ours, err := f.listNamespaces(ctx)
	return slices.ContainsFunc(claims, func(shoot garden.Shoot) bool { return ours[shoot.Namespace] }), err
}

// listNamespaces asks the garden for those that are ours.
func (f *Facts) listNamespaces(ctx context.Context) (map[string]bool, error) {
	projects, err := ListProjects(ctx, f.client)
	if err != nil {
		return nil, err
	}
	ours := map[string]bool{}
	for _, project := range projects {
		ours[project.Namespace] = true
	}
	for _, namespace := range f.projects.Static() {
		ours[namespace] = true
	}
	return ours, nil
}
