package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

const reviewsAtOnce = 16

const group = "core.gardener.cloud"

const checkGarden = "Check that the garden is up, and that GARDENER_KUBECONFIG points to it."

// grantLandscape is the mend for rights without which all else works, so their lack is no fault.
const grantLandscape = "Upgrade our garden chart, which grants this. Until then, the seeds' conditions or forced upgrades are unknown."

// expectation is an action that our identity must, or must not, be allowed.
type expectation struct {
	garden.Action
	allowed bool
	fix     string
}

// Garden is the GardenChecker for a real garden.
type Garden struct {
	Connection *gardenconn.Connection
	Settings   gardenconn.Settings
	Prometheus gardenconn.Prometheus
}

func (g Garden) plain() bool { return g.Settings.Source == fleet.Gardener }

// member reports whether a project member's rights are enough. In their own namespaces a member has more than we need, which is no fault.
func (g Garden) member() bool { return g.plain() && len(g.Settings.Namespaces) > 0 }

// CheckGarden implements GardenChecker.
func (g Garden) CheckGarden(ctx context.Context, report *Report) {
	if !g.checkAccount(ctx, report) {
		return
	}
	follows := "Shoots and Projects"
	selector := garden.ClusterIDLabel
	if g.plain() {
		selector = ""
	}
	if g.member() {
		follows = "the Shoots in GARDEN_NAMESPACES"
	}
	if !g.review(ctx, report, "Garden", "may list and watch "+follows+", and cannot read all secrets or change a Shoot", g.gardenWide()) {
		return
	}
	g.review(ctx, report, "Seeds and profiles", "may list and watch Seeds, CloudProfiles and NamespacedCloudProfiles", g.landscape())
	shoots, err := g.Connection.Client.ListShoots(ctx, selector)
	if err == nil {
		err = g.Connection.Projects.WaitForSync(ctx)
	}
	if err != nil {
		report.fault("Garden", err.Error(), checkGarden)
		return
	}

	if !g.plain() && len(shoots) == 0 {
		g.checkSource(ctx, report)
	}
	listed := len(shoots)
	shoots = slices.DeleteFunc(shoots, func(shoot garden.Shoot) bool { return !g.Connection.Projects.Contains(shoot.Namespace) })
	g.checkIgnored(report, listed-len(shoots))
	if g.member() {
		g.checkNamespaces(ctx, report)
	}
	if g.Prometheus.Mode != gardenconn.PerShoot {
		return // a central store needs no secrets
	}
	g.review(ctx, report, "Garden secrets", fmt.Sprintf("may read the secret and CA of all %d Shoots, and no other secret beside them", len(shoots)), perShoot(shoots))
	if len(g.Prometheus.AllowedHosts) == 0 {
		seeds := expectWatch([]garden.Action{{Resource: string(fleet.ResourceSeeds)}},
			"Upgrade our garden chart, which grants this, or name the seeds' ingress domains in PROMETHEUS_ALLOWED_HOSTS. Until then, no shoot is asked.")
		g.review(ctx, report, "Allowed hosts", "the ingress domains of the garden's Seeds", seeds)
	}
}

func (g Garden) checkSource(ctx context.Context, report *Report) {
	all, err := gardenconn.ListShoots(ctx, g.Connection.Client)
	if err != nil {
		report.fault("Garden", err.Error(), checkGarden)
	} else if hint := reconcile.SourceHint(all); hint != "" {
		report.warn("Source", "fundament, which finds no Shoot", hint)
	}
}

// CheckIdentity implements GardenChecker.
func (g Garden) CheckIdentity(ctx context.Context, db database.Querier, report *Report) {
	stored, err := g.Connection.CheckIdentity(ctx, db)
	switch {
	case gardenconn.IsOtherGarden(err):
		report.fault("Identity", err.Error(), "Run this with the collector's own settings.")
	case err != nil:
		report.fault("Identity", err.Error(), checkGarden)
	case stored == "":
		report.Note("Identity", "the database belongs to no garden yet", "The first sync records the garden's ConfigMap kube-system/cluster-identity.")
	default:
		report.ok("Identity", fmt.Sprintf("the database belongs to this garden, %.100q", stored))
	}
}

func (g Garden) checkIgnored(report *Report, shoots int) {
	const widen = "If they are ours, widen GARDEN_PROJECT_SELECTOR or label their Projects."
	switch {
	case shoots > 0 && g.plain():
		report.Note("Garden", fmt.Sprintf("%d Shoots are in no Project that we follow, and ignored", shoots), widen)
	case shoots > 0:
		report.Note("Garden", fmt.Sprintf("%d Shoots with a cluster id are outside our namespaces, and ignored", shoots),
			"If they are ours, give their Projects the label "+garden.OrganizationIDLabel+", or name the namespaces in GARDEN_NAMESPACES.")
	}
}

// checkNamespaces leaves the selector aside: a Project that does not match now is no slip in the settings.
func (g Garden) checkNamespaces(ctx context.Context, report *Report) {
	const correct = "Correct GARDEN_NAMESPACES."
	var projects []gardenconn.Project
	client, err := g.Connection.Client.Within(garden.Scope{Namespaces: g.Settings.Namespaces})
	if err == nil {
		projects, err = gardenconn.ListProjects(ctx, client)
	}
	if err != nil {
		report.fault("Garden", err.Error(), correct)
		return
	}
	for _, namespace := range client.Scope().Namespaces {
		if !slices.ContainsFunc(projects, func(project gardenconn.Project) bool { return project.Namespace == namespace }) {
			report.fault("Garden", namespace+" is the namespace of no Project", correct)
		}
	}
}

func (g Garden) gardenWide() []expectation {
	const narrow = "Use an identity that has only the rights in our garden chart."
	wide := []expectation{
		{garden.Action{Verb: "get", Resource: "secrets"}, false, narrow},
		{garden.Action{Verb: "list", Resource: "secrets"}, false, narrow},
		{garden.Action{Verb: "patch", Group: group, Resource: "shoots"}, false, narrow},
		{garden.Action{Verb: "create", Group: group, Resource: "shoots", Subresource: "adminkubeconfig"}, false, narrow},
	}
	followed := []garden.Action{{Resource: "shoots"}, {Resource: "projects"}}
	grant := "Install our garden chart, which grants it."
	if g.member() {
		followed = nil
		grant = "Make this identity a member of the project, or correct GARDEN_NAMESPACES."
		for _, namespace := range g.Settings.Namespaces {
			followed = append(followed, garden.Action{Resource: "shoots", Namespace: namespace})
		}
	} else if g.plain() {
		grant += " With a project member's rights, name your projects' namespaces in GARDEN_NAMESPACES."
	}
	return append(wide, expectWatch(followed, grant)...)
}

func (g Garden) landscape() (all []expectation) {
	followed := []garden.Action{{Resource: string(fleet.ResourceSeeds)}, {Resource: string(fleet.ResourceProfiles)}}
	namespaces := []string{""}
	if g.member() {
		namespaces = g.Settings.Namespaces
	}
	for _, namespace := range namespaces {
		followed = append(followed, garden.Action{Resource: string(fleet.ResourceNamespacedProfiles), Namespace: namespace})
	}
	return expectWatch(followed, grantLandscape)
}

func expectWatch(resources []garden.Action, fix string) (all []expectation) {
	for _, action := range resources {
		for _, verb := range []string{"list", "watch"} {
			action.Verb = verb
			action.Group = group
			all = append(all, expectation{action, true, fix})
		}
	}
	return all
}

func perShoot(shoots []garden.Shoot) []expectation {
	const grant = "Check that garden-access runs, and that GARDEN_ACCESS_SUBJECTS names this identity."
	var all []expectation
	seen := map[string]bool{}
	for _, shoot := range shoots {
		all = append(all,
			expectation{garden.Action{Verb: "get", Resource: "secrets", Namespace: shoot.Namespace, Name: shoot.Name + garden.MonitoringSuffix}, true, grant},
			expectation{garden.Action{Verb: "get", Resource: "configmaps", Namespace: shoot.Namespace, Name: shoot.Name + garden.CASuffix}, true, grant})
		if !seen[shoot.Namespace] {
			seen[shoot.Namespace] = true
			all = append(all, expectation{garden.Action{Verb: "get", Resource: "secrets", Namespace: shoot.Namespace}, false,
				"Remove the binding or project membership that grants it; a Role with empty resourceNames grants every name."})
		}
	}
	return all
}

// review reports the unmet expectations. It returns false if the garden did not answer.
func (g Garden) review(ctx context.Context, report *Report, subject, allWell string, expectations []expectation) bool {
	unmet := make([]bool, len(expectations))
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(reviewsAtOnce)
	for i, e := range expectations {
		reviews.Go(func() error {
			allowed, err := g.Connection.Client.May(ctx, e.Action)
			unmet[i] = allowed != e.allowed
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		report.fault(subject, err.Error(), checkGarden)
		return false
	}

	// One cause often shows in thousands of Shoots, so the same mend is given once.
	var fixes []string
	byFix := map[string][]expectation{}
	for i, e := range expectations {
		if unmet[i] {
			if byFix[e.fix] == nil {
				fixes = append(fixes, e.fix)
			}
			byFix[e.fix] = append(byFix[e.fix], e)
		}
	}
	for _, fix := range fixes {
		switch unmet := byFix[fix]; {
		case fix == grantLandscape:
			report.warn(subject, describe(unmet), fix)
		case g.member() && !unmet[0].allowed && unmet[0].Namespace != "":
			report.Note(subject, describe(unmet), "That is normal for a project's member. An installation that stays should use our garden chart.")
		default:
			report.fault(subject, describe(unmet), fix)
		}
	}
	if len(fixes) == 0 {
		report.ok(subject, allWell)
	}
	return true
}

func describe(unmet []expectation) string {
	const shown = 6
	actions := make([]string, 0, shown+1)
	for _, e := range unmet[:min(len(unmet), shown)] {
		actions = append(actions, e.String())
	}
	if len(unmet) > shown {
		actions = append(actions, fmt.Sprintf("and %d more", len(unmet)-shown))
	}
	if unmet[0].allowed {
		return "our identity may not: " + strings.Join(actions, "; ")
	}
	return "our identity may, but should not: " + strings.Join(actions, "; ")
}
