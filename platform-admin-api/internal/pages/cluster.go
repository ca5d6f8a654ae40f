package pages

import (
	"context"
	"html/template"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

type clusterBody struct {
	store.ClusterDetail
	Now      time.Time
	Row      *clusterRow
	Last     measurements
	Notices  notices
	Timeline timeline
	Forced   upgradeTable
	// Forecast means that the forced upgrades are current.
	Forecast bool
	// Resolved counts its findings that are, which AllFindings lists too.
	Resolved    int64
	AllFindings link
	// These hold each reason once for which namespaces have no pod count, and pools no node count.
	Unknown, UnknownPools map[string]bool
	// Summed is how many namespaces share one row.
	Summed int32
	Trend  trendSection
	Strip  strip
	// Unread counts the hours that history could not read, because of the Obstacle.
	Unread   int32
	Obstacle string
}

func clusterPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	id, err := uuid.Parse(request.PathValue("id"))
	if err != nil {
		return view{}, errNoPage
	}
	detail, err := r.Cluster(ctx, id)
	if err != nil {
		return view{}, err
	}
	body := clusterBody{
		ClusterDetail: detail, Now: r.Now, Row: newClusterRow(detail.Cluster, r.Now), Last: lastMeasured(detail.Cluster),
		Forced: upgradeTable{Rows: detail.Upgrades, OneCluster: true}, Forecast: r.Forecast(),
		AllFindings: allDrift.With("cluster_id", id.String()).With("include_resolved", "true"),
	}
	body.Timeline, err = latestEvents(ctx, r, store.EventQuery{Cluster: &id}, allEvents.With("cluster_id", id.String()))
	if err != nil {
		return view{}, err
	}
	body.Trend, err = newTrendSection(ctx, r, request, store.Subject{Cluster: &id})
	if err != nil {
		return view{}, err
	}
	body.Strip, err = newStrip(ctx, r, id)
	if err != nil {
		return view{}, err
	}
	body.Unread, body.Obstacle, err = r.Unread(ctx, id)
	if err != nil {
		return view{}, err
	}
	findings, err := countFindings(ctx, r, store.DriftQuery{Cluster: &id, IncludeResolved: true})
	body.Resolved = findings - int64(len(detail.Findings))
	body.findUnknowns()
	body.Notices = noticesOf(detail, body.Row)
	return view{Template: "cluster", Name: detail.Cluster.OrganizationName + "/" + detail.Cluster.Name, Section: "clusters", Garden: true, Body: body}, err
}

func (b *clusterBody) findUnknowns() {
	b.Unknown = map[string]bool{}
	b.UnknownPools = map[string]bool{}
	for _, pool := range b.Pools {
		if pool.Unknown != "" {
			b.UnknownPools[pool.Unknown] = true
		}
	}
	for _, project := range b.Projects {
		for _, namespace := range project.Namespaces {
			b.Summed += namespace.Summed
			if namespace.Unknown != "" {
				b.Unknown[namespace.Unknown] = true
			}
		}
	}
}

// parts adds up numbers of which some may be unknown.
type parts struct{ sum, known, unknown int32 }

func (p *parts) add(part *int32) {
	if part == nil {
		p.unknown++
	} else {
		p.sum += *part
		p.known++
	}
}

func (p parts) total() template.HTML {
	switch {
	case p.unknown == 0:
		return figure(webui.Number(p.sum), "", "")
	case p.known == 0:
		return figure(dash, "", "Unknown, as all its parts are.")
	}
	return figure("≥"+webui.Number(p.sum), "", "Leaves out "+webui.Count(p.unknown, "row")+" whose number is unknown.")
}

// restOf writes what the whole has beyond the parts that are known, so that a column adds up.
func (p parts) restOf(whole *int32, sign string) template.HTML {
	switch {
	case whole == nil || *whole < p.sum:
		return figure(dash, "", "Unknown: no total of the cluster fits these rows.")
	case p.unknown > 0:
		return figure(sign+webui.Number(*whole-p.sum), "", "Includes the "+webui.Count(p.unknown, "row")+" above whose own number is unknown.")
	}
	return figure(sign+webui.Number(*whole-p.sum), "", "")
}

func podsIn(projects ...store.Project) (pods parts) {
	for _, project := range projects {
		for _, namespace := range project.Namespaces {
			pods.add(namespace.Pods)
		}
	}
	return pods
}

// PodsOf writes a project's total.
func (clusterBody) PodsOf(project store.Project) template.HTML { return podsIn(project).total() }

// OtherPods writes those that are in no namespace of the table.
func (b clusterBody) OtherPods() template.HTML {
	if !b.Cluster.PodsSource.Exact() {
		return podsIn(b.Projects...).restOf(b.Cluster.Pods, "≈")
	}
	return podsIn(b.Projects...).restOf(b.Cluster.Pods, "")
}

// OtherNodes writes those that are in no pool of the table, and how many of them are ready.
func (b clusterBody) OtherNodes() measurements {
	var nodes, ready parts
	for _, pool := range b.Pools {
		nodes.add(pool.Nodes)
		ready.add(pool.NodesReady)
	}
	return measurements{Nodes: nodes.restOf(b.Cluster.Nodes, ""), NodesReady: ready.restOf(b.Cluster.NodesReady, "")}
}

// Capacity is the cluster's own row of the capacity page.
func (b clusterBody) Capacity() clusterTable {
	return clusterTable{Rows: []*clusterRow{b.Row}, OneCluster: true}
}
