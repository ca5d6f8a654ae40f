package pages

import (
	"context"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

const noLoad = "Unknown: history has no recent hour in which the use of all its nodes was measured."

func capacityPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at, query, err := clusterQueryOf(request)
	if err != nil {
		return view{}, err
	}
	if at.Get("order_by") == "" {
		query.Order = columns.Oversized
		at = at.With("order_by", string(query.Order))
	}
	body := struct {
		*clusterList
		// These are the list without and with the search for the oversized.
		All, Oversized link
		OnlyOversized  bool
		File           link
		History        history.Status
	}{}
	oversized := search.Term("is", "oversized")
	rest := slices.DeleteFunc(partsOf(query.Text), func(part string) bool { return part == oversized })
	body.All = at.With("query", strings.Join(rest, " "))
	body.Oversized = at.With("query", strings.Join(append(rest, oversized), " "))
	body.OnlyOversized = slices.Contains(partsOf(query.Text), oversized)
	body.File = link{path: allClusters.path, query: at.query}.CSV()
	result := view{Template: "capacity", Title: "Capacity", Section: "capacity", Body: &body}
	body.clusterList, result.Status, err = listClusters(ctx, r, request, at, query, store.Selection.Loads)
	if err != nil {
		return view{}, err
	}
	body.History, err = r.History(ctx)
	return result, err
}

// amountFigures is CPU and memory, or dashes with the reason.
type amountFigures struct{ CPU, Memory template.HTML }

// writeAmounts puts a sign such as ≥ before those that have a caveat.
func writeAmounts(amounts *history.Amounts, whyUnknown, sign, caveat string) amountFigures {
	if amounts == nil {
		return amountFigures{figure(dash, "", whyUnknown), figure(dash, "", whyUnknown)}
	}
	if caveat == "" {
		sign = ""
	}
	return amountFigures{figure(sign+webui.Cores(amounts.Millicores), "", caveat), figure(sign+webui.Memory(amounts.Mebibytes), "", caveat)}
}

// Used writes the mean of the last measured hour.
func (c *clusterRow) Used() amountFigures {
	return writeAmounts(fleet.OrZero(c.Load).Used, noLoad, "", "")
}

var needs = map[history.Need]string{
	history.NeedAccelerators: "has accelerators",
	history.NeedPodSlots:     "needs the pod slots",
	history.NeedRequests:     "kept by requests",
}

// Need says what explains the nodes of a cluster that has a Load, other than their use.
func (c *clusterRow) Need() string { return needs[c.Load.Need] }

// loadFigures is a history.Load as the pages show it.
type loadFigures struct {
	Capacity, Peak, Idle, Requests amountFigures
	// These are the peaks as shares of the capacity.
	CPUShare, MemoryShare, Coverage string
}

// Sizing returns nil if the cluster's use is unknown.
func (c *clusterRow) Sizing() *loadFigures {
	if c.sizing == nil {
		c.sizing = writeLoad(c.Load)
	}
	return c.sizing
}

func writeLoad(l *history.Load) *loadFigures {
	if l == nil || l.Idle() == nil {
		return nil
	}
	var thin, partial string
	if !l.Judged() {
		thin = "Under 90% of the last 14 days was measured, so the true peak may be higher."
	}
	if l.RequestsAtLeast {
		partial = "The extension is old, or kube-state-metrics does not tell all that some pods request."
	}
	share := func(peak, capacity int64) string {
		if capacity == 0 {
			return ""
		}
		return percent(float64(peak) / float64(capacity))
	}
	return &loadFigures{
		Capacity: writeAmounts(&l.Capacity, "", "", ""), Peak: writeAmounts(&l.Peak, "", "≥", thin), Idle: writeAmounts(l.Idle(), "", "≤", thin),
		Requests: writeAmounts(l.Requests, "Unknown: requests need the tenant-metrics extension.", "≥", partial),
		CPUShare: share(l.Peak.Millicores, l.Capacity.Millicores), MemoryShare: share(l.Peak.Mebibytes, l.Capacity.Mebibytes), Coverage: percent(l.Coverage()),
	}
}

type loadSums struct{ store.LoadSums }

// Figures has only the capacity and what is idle.
func (l loadSums) Figures() loadFigures {
	capacity := &l.Capacity
	idle := &l.Idle
	thin := ""
	if l.Clusters == 0 {
		capacity = nil
		idle = nil
	}
	if l.Thin > 0 {
		thin = "Under 90% of the last 14 days was measured for " + webui.Count(l.Thin, "cluster") + ", so the true peaks may be higher."
	}
	const noneKnown = "Unknown: history has the use of none of these clusters."
	return loadFigures{Capacity: writeAmounts(capacity, noneKnown, "", ""), Idle: writeAmounts(idle, noneKnown, "≤", thin)}
}

// AtMinimum says how many of the pools have only their autoscaler's minimum.
func (c *clusterRow) AtMinimum() template.HTML {
	switch pools := c.PoolsAtMinimum; {
	case c.NodePools == 0:
		return figure("no pools", "", "")
	case pools == nil:
		return figure(dash, "", "Unknown: no current snapshot has the nodes of all its pools.")
	case *pools == c.NodePools:
		return figure("Yes", "", "")
	case *pools == 0:
		return figure("No", "", "")
	default:
		return figure(webui.Number(*pools)+" of "+webui.Count(c.NodePools, "pool"), "", "")
	}
}
