package api

import (
	"cmp"
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// ListForcedUpgrades returns a page of them.
func (s Service) ListForcedUpgrades(
	ctx context.Context, request *connect.Request[fleetv1.ListForcedUpgradesRequest],
) (*connect.Response[fleetv1.ListForcedUpgradesResponse], error) {
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (_ *fleetv1.ListForcedUpgradesResponse, err error) {
		query := store.UpgradeQuery{
			Days:         request.Msg.GetWithinDays(),
			Month:        request.Msg.GetMonth(),
			Minor:        request.Msg.Minor,
			Organization: optionalID(request.Msg.GetOrganizationId()),
		}
		query.Search, err = r.Narrow(ctx, request.Msg.GetQuery(), query.Organization)
		if err != nil {
			return nil, err
		}
		upgrades, at, err := r.Upgrades(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		why, err := r.WhyNone(ctx, len(upgrades), query.Organization, nil)
		response := &fleetv1.ListForcedUpgradesResponse{
			Upgrades: each(upgrades, forcedUpgrade), NextPageToken: fleet.OrNil(at.Next), GardenGaps: r.Gaps(),
			EmptyReason: fleet.OrNil(cmp.Or(why.Reason, query.Search.Empty.Sentences())),
		}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(query.Search.Caveats)
		return response, err
	})
}

// nextUpgrades returns the first step of each, which holds the later ones.
func nextUpgrades(all []fleet.ClusterUpgrade) (next []*fleetv1.ForcedUpgrade) {
	for _, u := range all {
		if u.Step == 1 {
			next = append(next, forcedUpgrade(u))
		}
	}
	return next
}

func forcedUpgrade(u fleet.ClusterUpgrade) *fleetv1.ForcedUpgrade {
	message := upgradeStep(u.ForcedUpgrade)
	message.ClusterId = idText(&u.ClusterID)
	message.ClusterName = &u.ClusterName
	message.OrganizationId = idText(&u.OrganizationID)
	message.OrganizationName = &u.OrganizationName
	message.Pool = fleet.OrNil(u.Pool)
	message.Component = new(string(u.Component))
	message.Image = fleet.OrNil(u.Image)
	message.Later = each(u.Later, upgradeStep)
	return message
}

func upgradeStep(s fleet.ForcedUpgrade) *fleetv1.ForcedUpgrade {
	message := &fleetv1.ForcedUpgrade{
		Step: &s.Step, FromVersion: &s.From, ToVersion: fleet.OrNil(s.To), Expires: timestamp(s.Expires),
		WindowStart: timestamp(s.WindowStart), WindowEnd: timestamp(s.WindowEnd), Obstacle: fleet.OrNil(s.Obstacle),
	}
	if s.To != "" {
		message.MinorUpgrade = &s.Minor
	}
	return message
}

func upgradeCount(c *fleetstore.UpgradeCount) *fleetv1.UpgradeCount {
	if c == nil {
		return nil
	}
	return &fleetv1.UpgradeCount{
		Clusters: narrow(&c.Clusters), ClustersMinor: narrow(&c.Minor), ClustersObstructed: narrow(&c.Obstructed), ClustersUnpredictable: narrow(&c.Unpredictable),
	}
}
