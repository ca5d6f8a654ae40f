package backfill

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
	"github.com/fleetview-dev/fleetview/internal/webui"
)

// Once is one catch-up that a person has asked for.
type Once struct {
	*Backfiller
	// Cluster, if set, is the only one.
	Cluster *uuid.UUID
	// Again reads every hour within reach, and not only those that are unread. It alone changes a final month.
	Again bool
	// Progress is called after each step with a number of hours, by one goroutine at a time.
	Progress func(done, total int)
}

// Report describes a catch-up.
type Report struct {
	Clusters int `json:"clusters"`
	Requests int `json:"requests"`
	// Hours counts those that were dealt with, whatever they hold.
	Hours int `json:"hours"`
	// Unread has the clusters that still have hours to read.
	Unread  []Unread `json:"unread"`
	Failed  int      `json:"failed"`
	Seconds float64  `json:"seconds"`
}

// Unread is a cluster that could not be caught up on. ErrorKind is empty if that is no failure, as when it sleeps.
type Unread struct {
	ID           uuid.UUID         `json:"id"`
	Organization string            `json:"organization"`
	Name         string            `json:"name"`
	Hours        int               `json:"hours"`
	Reason       string            `json:"reason"`
	ErrorKind    fleet.FailureKind `json:"error_kind,omitempty"`
	Advice       string            `json:"advice,omitempty"`
}

// Run gives each cluster steps until it is caught up or cannot be read. It deletes nothing, and fails only if the database does.
func (o Once) Run(ctx context.Context) (report Report, _ error) {
	started := time.Now()
	owner, err := o.Store.HistoryOwner(ctx, o.Backfill)
	if err != nil {
		return report, err
	}
	clusters, err := o.takeStock(ctx, owner)
	if err != nil {
		return report, err
	}
	clusters = slices.DeleteFunc(clusters, func(c store.BackfillCluster) bool { return o.Cluster != nil && c.ID != *o.Cluster })
	report, err = o.catchUp(ctx, clusters, owner)
	if err != nil {
		return report, err
	}
	_, err = o.takeStock(ctx, owner)
	if err != nil {
		return report, err
	}
	report.Seconds = time.Since(started).Seconds()
	return report, o.Store.FinalizeMonths(ctx, !owner.Running)
}

// takeStock lists the clusters, and stores how far behind they are.
func (o Once) takeStock(ctx context.Context, owner store.HistoryOwner) ([]store.BackfillCluster, error) {
	clusters, backlog, err := o.listClusters(ctx)
	if err != nil || o.Backfill == 0 {
		return nil, err
	}
	return clusters, o.Store.PutHistoryStatus(ctx, owner.Backfill, backlog)
}

func (o Once) catchUp(ctx context.Context, clusters []store.BackfillCluster, owner store.HistoryOwner) (Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mutex sync.Mutex
	report := Report{Clusters: len(clusters)}
	hands := map[uuid.UUID]*byHand{}
	unread := map[uuid.UUID]Unread{}
	left := map[uuid.UUID]int{}
	total := 0
	for _, cluster := range clusters {
		hands[cluster.ID] = &byHand{HistoryOwner: owner, again: o.Again}
		left[cluster.ID] = int(cluster.UnreadHours)
		total += int(cluster.UnreadHours)
	}
	queues := newSeeds(func(ctx context.Context, cluster store.BackfillCluster) Result {
		result, err := o.takeStep(ctx, cluster.ID, hands[cluster.ID])
		if err != nil {
			stop(err)
			return Result{}
		}
		mutex.Lock()
		defer mutex.Unlock()
		if result.Obstacle != "" {
			unread[cluster.ID] = Unread{cluster.ID, cluster.Organization, cluster.Name, result.Left, result.Obstacle, result.Kind, result.Advice}
		}
		if stuck, found := unread[cluster.ID]; found {
			stuck.Hours = result.Left
			unread[cluster.ID] = stuck
		}
		if !result.More {
			result.Left = 0
		}
		report.Hours += result.Hours
		report.Requests += result.Requests
		total += result.Hours + result.Left - left[cluster.ID]
		left[cluster.ID] = result.Left
		o.Progress(report.Hours, total)
		return result
	})
	queues.replace(ctx, clusters)
	queues.workers.Wait()

	maps.DeleteFunc(unread, func(_ uuid.UUID, cluster Unread) bool { return cluster.Hours == 0 })
	report.Unread = slices.AppendSeq([]Unread{}, maps.Values(unread))
	slices.SortFunc(report.Unread, func(a, b Unread) int {
		return cmp.Or(cmp.Compare(a.ErrorKind, b.ErrorKind), cmp.Compare(a.Organization, b.Organization), cmp.Compare(a.Name, b.Name))
	})
	for _, cluster := range report.Unread {
		if cluster.ErrorKind != "" {
			report.Failed++
		}
	}
	return report, context.Cause(ctx)
}

// Clean reports whether no cluster has failed.
func (r Report) Clean() bool { return r.Failed == 0 }

// WriteTable prints the clusters that are not caught up, by the kind of their failure, and then the totals.
func (r Report) WriteTable(out io.Writer) error {
	var lines string
	var hours int
	for i, cluster := range r.Unread {
		switch {
		case i > 0 && cluster.ErrorKind == r.Unread[i-1].ErrorKind:
		case cluster.ErrorKind == "":
			lines += "Cannot be asked now, which is no failure:\n"
		default:
			lines += fmt.Sprintf("%s: %s\n", cluster.ErrorKind, cluster.Advice)
		}
		lines += fmt.Sprintf("  %s/%s, %s: %s\n", text.Name(cluster.Organization), text.Name(cluster.Name), webui.Count(cluster.Hours, "hour"), cluster.Reason)
		hours += cluster.Hours
	}
	_, err := fmt.Fprintf(out, "%sCaught up on %s of %s with %s in %.1f s. Failed: %d. Left to read: %s.\n", lines,
		webui.Count(r.Hours, "hour"), webui.Count(r.Clusters, "cluster"), webui.Count(r.Requests, "request"), r.Seconds, r.Failed, webui.Count(hours, "hour"))
	return err
}
