package live

import (
	"context"
	"errors"
	"time"

	"github.com/fleetview-dev/fleetview/common/mockmetrics"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// Source supplies one cluster's numbers.
type Source interface {
	Usage(context.Context, Cluster) (shootmetrics.Usage, error)
	// History is the project's, or the whole cluster's if that is nil.
	History(context.Context, Cluster, *Project, shootmetrics.Range) ([]shootmetrics.Moment, error)
}

// SourceOf returns the Source for the mode in PROMETHEUS_URL.
func SourceOf(configured *promsource.Source) Source {
	if configured.Mock() {
		return invented{}
	}
	return measured{configured.Resolver}
}

var errHibernated = errors.New("the shoot is hibernated")

type measured struct{ resolver *promresolver.Resolver }

func (m measured) Usage(ctx context.Context, cluster Cluster) (shootmetrics.Usage, error) {
	target, err := m.resolver.Resolve(ctx, cluster.ID)
	if err != nil {
		return shootmetrics.Usage{}, err
	}
	if target.Shoot.Hibernated {
		return shootmetrics.Usage{}, errHibernated
	}
	return shootmetrics.ReadUsage(ctx, target)
}

func (m measured) History(ctx context.Context, cluster Cluster, project *Project, r shootmetrics.Range) ([]shootmetrics.Moment, error) {
	target, err := m.resolver.Resolve(ctx, cluster.ID)
	if err != nil {
		return nil, err
	}
	// A hibernated shoot's own Prometheus sleeps with it, but a central store still has its past.
	if target.Shoot.Hibernated && target.Matcher == "" {
		return nil, errHibernated
	}
	var moments []shootmetrics.Moment
	if project == nil {
		moments, err = shootmetrics.ReadHistory(ctx, target, r)
	} else {
		moments, err = shootmetrics.ReadNamespaceHistory(ctx, target, project.Names, r)
	}
	if err == nil && len(moments) == 0 && target.Shoot.Hibernated {
		return nil, errHibernated
	}
	return moments, err
}

type invented struct{}

func (invented) Usage(_ context.Context, cluster Cluster) (shootmetrics.Usage, error) {
	return mockmetrics.Usage(cluster.Pools, cluster.Namespaces, time.Now()), nil
}

func (invented) History(_ context.Context, cluster Cluster, project *Project, r shootmetrics.Range) ([]shootmetrics.Moment, error) {
	if project == nil {
		return mockmetrics.History(cluster.Pools, cluster.Namespaces, r), nil
	}
	return mockmetrics.NamespaceHistory(cluster.Namespaces, project.Names, r), nil
}
