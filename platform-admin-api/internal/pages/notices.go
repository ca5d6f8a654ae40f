package pages

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// notice is one thing that is wrong with a cluster, or coming.
type notice struct {
	// Title and Advice are ours. Name and Text come from outside.
	Tone, Title, Name, Text, Advice string
	Since                           *time.Time
	Codes                           []fleet.Cause
	// More is the text of a link to Href.
	More, Href string
	// Technical folds Text and Advice away, because they quote queries and name settings.
	Technical bool
}

type notices []notice

// noticesOf returns the worst first.
func noticesOf(detail store.ClusterDetail, c *clusterRow) (all notices) {
	if !c.Live {
		all.addFindings(detail)
		return all
	}
	all.addCause(c)
	all.addReport(c)
	for _, pool := range detail.Pools {
		if pool.Status == "error" {
			all.addOnce(notice{Tone: "bad", Title: "A pool has failed", Name: pool.Name, Text: pool.StatusMessage})
		}
	}
	all.addOfNodes(c)
	all.addOfCollection(c)
	all.addFindings(detail)
	all.addComing(detail, c)
	return all
}

func (all *notices) addFindings(detail store.ClusterDetail) {
	for _, finding := range detail.Findings {
		kind := finding.Kind.Explain()
		*all = append(*all, notice{Tone: "warn", Title: "Drift: " + kind.Name, Since: &finding.FirstDetected, Text: finding.Detail, Advice: kind.Advice})
	}
}

// Over keeps a green badge from standing over a warning.
func (all notices) Over(b badge) badge {
	if slices.ContainsFunc(all, func(n notice) bool { return n.Tone == "bad" || n.Tone == "warn" }) {
		return b.withWarnings()
	}
	return b
}

// saying returns the one that has a text already, or nil. Gardener repeats an error in several places, and each may be cut short.
func (all *notices) saying(text string) *notice {
	start, _, _ := strings.Cut(text, "…")
	for i, earlier := range *all {
		said, _, _ := strings.Cut(earlier.Text, "…")
		if start != "" && said != "" && (strings.Contains(said, start) || strings.Contains(start, said)) {
			return &(*all)[i]
		}
	}
	return nil
}

// addOnce merges one that only repeats another.
func (all *notices) addOnce(n notice) {
	earlier := all.saying(n.Text)
	if earlier == nil {
		*all = append(*all, n)
		return
	}
	earlier.Codes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Codes, n.Codes))))
	if len(n.Text) > len(earlier.Text) {
		earlier.Text = n.Text
	}
}

// addTitle is for one whose title is news even if its text is not.
func (all *notices) addTitle(n notice) {
	if all.saying(n.Text) != nil {
		n.Text = ""
	}
	*all = append(*all, n)
}

func (all *notices) addCause(c *clusterRow) {
	if c.NeedsAttention() {
		cause := notice{Tone: "bad", Title: c.Cause.Explain().Name, Since: c.CauseSince, Text: c.Detail, Advice: "The " + string(c.Cause.Owner()) + " has to fix it. " + c.Advice()}
		if before := c.TroubledBefore(); before != nil {
			cause.Advice += " This cluster has needed attention for " + webui.Span(c.Now.Sub(*before)) + "."
		}
		all.addOnce(cause)
	}
	if seed := c.SeedTrouble; seed.Cause != "" && c.Cause != fleet.CauseSeed {
		*all = append(*all, notice{Tone: "warn", Title: "Its seed is unhealthy", Since: seed.CauseSince, Text: seed.Detail, More: "See the seeds", Href: "/platform/seeds"})
	}
	if failure := fleet.OrZero(c.SyncError); failure != "" && c.NeedsAttention() {
		all.addOnce(notice{Tone: "bad", Title: "Fundament's latest sync has failed", Text: failure})
	}
}

func (all *notices) addReport(c *clusterRow) {
	report := c.Report()
	for _, e := range report.Errors {
		title := "Error"
		if e.UserError() {
			title = "The tenant's error"
		}
		all.addOnce(notice{Tone: "bad", Title: title, Text: e.Description, Codes: e.Codes})
	}
	switch o := report.Operation; {
	case o.GivenUp() && c.NeedsAttention() && report.Errors != nil: // the cause's advice says so
	case o.Failing && report.Errors != nil:
		*all = append(*all, notice{Tone: "bad", Title: operationInWords(o, c.Now)})
	case o.State != "" && o.State != "Succeeded":
		all.addTitle(notice{Tone: "busy", Title: operationInWords(o, c.Now), Text: o.Description})
	}
	for _, condition := range report.Conditions {
		all.addOnce(noticeOf("Condition", condition))
	}
	for _, constraint := range report.Constraints {
		all.addTitle(noticeOf("Constraint", constraint))
	}
	if m := report.Maintenance; m.State == "Failed" {
		all.addOnce(notice{Tone: "warn", Title: "The last maintenance failed", Text: cmp.Or(m.FailureReason, m.Description)})
	}
}

func noticeOf(title string, c fleet.Condition) notice {
	return notice{Tone: conditionTone(c), Title: title, Name: c.Type + " is " + c.Status, Since: fleet.OrNil(c.Since), Text: cmp.Or(c.Message, c.Reason), Codes: c.Codes}
}

func (all *notices) addOfNodes(c *clusterRow) {
	facts := c.Running()
	for _, alert := range facts.Alerts {
		n := notice{Tone: "warn", Title: "Alert", Name: alert.Name, Text: alert.Severity, More: "Where else it fires", Href: findClusters("alert", alert.Name).String()}
		if alert.Severity == "critical" || alert.Severity == "blocker" {
			n.Tone = "bad"
		}
		*all = append(*all, n)
	}
	if facts.Alerts != nil && facts.AlertsIncomplete {
		*all = append(*all, notice{Tone: "warn", Title: "More alerts are firing"})
	}
	if c.Measured() && c.NotReady() > 0 && c.Cause != fleet.CauseNodes {
		*all = append(*all, notice{Tone: "warn", Title: webui.Count(c.NotReady(), "node") + " not ready"})
	}
	if pressed := fleet.OrZero(facts.UnderPressure); pressed > 0 {
		*all = append(*all, notice{Tone: "warn", Title: webui.Count(pressed, "node") + " under pressure", Text: nodesBy(0, facts.Pressures)})
	}
	if others := c.OtherKubelets(); len(others) > 0 {
		*all = append(*all, notice{Tone: "busy", Title: "Nodes on another version", Text: nodesBy(0, others)})
	}
}

func (all *notices) addOfCollection(c *clusterRow) {
	switch kind := c.FailureKind(); {
	case kind != "":
		*all = append(*all, notice{
			Tone: "warn", Title: "Collection failing: " + kind.Name(), Since: c.FailingSince, Text: fleet.OrZero(c.LastError),
			Advice: c.FailureAdvice() + " To see each step, run: collector probe " + c.ID.String(), Technical: true,
		})
	case c.Stale:
		*all = append(*all, notice{Tone: "warn", Title: "Its numbers are stale", Advice: "No attempt has failed, so check that the collector runs and keeps up."})
	}
}

func (all *notices) addComing(detail store.ClusterDetail, c *clusterRow) {
	if c.Status == fleet.Deleting && c.Report().Operation.Type != "Delete" && !c.NeedsAttention() {
		*all = append(*all, notice{Tone: "busy", Title: "Its deletion has been asked for"})
	}
	for _, result := range c.ChecksThatAre(fleet.Failing) {
		check := result.Name.Check()
		*all = append(*all, notice{Tone: "warn", Title: check.Title, Text: result.Evidence, Advice: "For the " + string(check.Owner) + ": " + check.Remedy})
	}
	if len(detail.Upgrades) > 0 {
		next := detail.Upgrades[0]
		n := notice{Tone: "idle", Title: "Forced upgrades are unknown", Text: next.Obstacle, More: "See each step", Href: "#forced"}
		if next.WindowStart != nil {
			n.Tone = "busy"
			n.Title = "Forced upgrade from " + next.WindowStart.UTC().Format("2 Jan 2006")
			n.Text = strings.TrimSpace(cmp.Or(next.Image, "Kubernetes") + " " + next.From + " → " + cmp.Or(next.To, "no next version") + ". " + next.Obstacle)
		}
		*all = append(*all, n)
	}
	if c.Load != nil && c.Load.Oversized() {
		*all = append(*all, notice{Tone: "idle", Title: "Oversized", More: "See its peaks", Href: "#load"})
	}
}
