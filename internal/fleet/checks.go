package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Checks has them all. No evidence names an age, or it would have to be stored anew all the time.
var Checks = []Check{
	{
		Name:  "old_credentials",
		Title: "Old credentials",
		Owner: Tenant,
		Remedy: "While the Shoot is awake, annotate it with gardener.cloud/operation=rotate-credentials-start, unless a rotation is unfinished. " +
			"Once all clients have the new ones, use rotate-credentials-complete.",
		rule: oldCredentials,
	},
	{
		Name:    "ca_expiry",
		Title:   "A certificate authority will expire",
		Owner:   Tenant,
		Remedy:  "Annotate the Shoot with gardener.cloud/operation=rotate-ca-start. Once all clients trust the new CA, use rotate-ca-complete.",
		applies: onceCreated,
		Urgent:  true,
		rule:    caExpiry,
	},
	{
		Name:    "single_control_plane",
		Title:   "Production without high availability",
		Owner:   Tenant,
		Remedy:  "Set spec.controlPlane.highAvailability.failureTolerance.type to zone or node. This cannot be undone.",
		applies: forPurposes("production"),
		rule:    singleControlPlane,
	},
	{
		Name:     "pool_at_maximum",
		Title:    "Pods wait, and a pool is at its maximum",
		Owner:    Tenant,
		Remedy:   "Raise the pool's maximum, or lower the pods' requests.",
		applies:  withAutoscaler,
		measured: true,
		Urgent:   true,
		rule:     poolAtMaximum,
	},
	{
		Name:     "network_ceiling",
		Title:    "The network is nearly full",
		Owner:    Tenant,
		Remedy:   "Use fewer and larger machines, or move to a Shoot with larger networks. Some providers can widen the node network.",
		applies:  withWorkers,
		measured: true,
		rule:     networkCeiling,
	},
	{
		Name:     "etcd_size",
		Title:    "etcd is filling up",
		Owner:    Tenant,
		Remedy:   "Delete objects that are not needed, and stop what keeps making them. At its quota, etcd takes no more writes.",
		measured: true,
		Urgent:   true,
		rule:     etcdSize,
	},
	{
		Name:     "etcd_backup",
		Title:    "A backup of etcd is overdue",
		Owner:    Platform,
		Remedy:   "Read the log of the container backup-restore in the pod etcd-main on the seed, and check the seed's backup bucket.",
		measured: true,
		Urgent:   true,
		rule:     etcdBackup,
	},
	{
		Name:    "pending_update",
		Title:   "A pool waits for a manual update",
		Owner:   Tenant,
		Remedy:  "Label each of its nodes with node.machine.sapcloud.io/selected-for-update=true, at a time that suits its workload.",
		applies: withInPlaceUpdates,
		rule:    pendingUpdate,
	},
	{
		Name:   "deletion_near",
		Title:  "Gardener will delete it soon",
		Owner:  Tenant,
		Remedy: "Put a later time into the Shoot's annotation shoot.gardener.cloud/expiration-timestamp, or save what you need. A stale Project stays once Gardener sees it in use.",
		Urgent: true,
		rule:   deletionNear,
	},
	{
		Name:    "no_hibernation_schedule",
		Title:   "No hibernation schedule",
		Owner:   Tenant,
		Remedy:  "Add spec.hibernation.schedules, so that it sleeps while nobody works with it.",
		applies: forPurposes("evaluation", "development", "testing"),
		rule:    noHibernationSchedule,
	},
}

const day = 24 * time.Hour

func date(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

func failsIf(bad bool) Outcome {
	if bad {
		return Failing
	}
	return Passing
}

func onceCreated(s Subject) string {
	if s.Creating {
		return "The Shoot is not created yet."
	}
	return ""
}

func forPurposes(purposes ...string) func(Subject) string {
	return func(s Subject) string {
		if slices.Contains(purposes, s.Purpose) {
			return ""
		}
		return "Its purpose is " + cmp.Or(s.Purpose, "not set") + "."
	}
}

func withWorkers(s Subject) string {
	if len(s.Workers) == 0 {
		return "The Shoot has no workers."
	}
	return ""
}

func withAutoscaler(s Subject) string {
	if !slices.ContainsFunc(s.Workers, WorkerPool.scales) {
		return "No pool can scale."
	}
	return ""
}

func (w WorkerPool) scales() bool { return w.Maximum > w.Minimum }

func withInPlaceUpdates(s Subject) string {
	if len(s.Outlook.PendingUpdates) == 0 && !slices.ContainsFunc(s.Workers, func(w WorkerPool) bool { return w.InPlace }) {
		return "No pool is updated in place."
	}
	return ""
}

func oldCredentials(s Subject) Verdict {
	credentials := []Credential{CredentialCA, CredentialServiceAccount, CredentialEtcd}
	if !s.Unmonitored {
		credentials = append(credentials, CredentialObservability)
	}
	if s.Outlook.SSHAccess {
		credentials = append(credentials, CredentialSSH)
	}

	var old, faults []string
	oldest := s.Now
	for _, credential := range credentials {
		var rotation Rotation
		if i := slices.IndexFunc(s.Outlook.Rotations, func(r Rotation) bool { return r.Credential == credential }); i >= 0 {
			rotation = s.Outlook.Rotations[i]
		}
		made := cmp.Or(rotation.Completed, s.Created)
		if made.Before(oldest) {
			oldest = made
		}
		if s.Now.Sub(made) >= 365*day {
			old = append(old, string(credential))
		}
		if !rotation.Begun.IsZero() && s.Now.Sub(rotation.Begun) >= 7*day {
			faults = append(faults, "The rotation of the "+string(credential)+" has been unfinished since "+date(rotation.Begun)+".")
		}
	}
	if len(old) > 0 {
		faults = append(faults, "Not rotated for a year: "+strings.Join(old, ", ")+". The oldest is from "+date(oldest)+".")
	}
	if len(faults) > 0 {
		return Failing.because(strings.Join(faults, " "))
	}
	return Passing.because("The oldest credential is from " + date(oldest) + ".")
}

// caExpiry relies on Gardener listing the constraint only while it is not true.
func caExpiry(s Subject) Verdict {
	constraints := OrZero(s.Report).Constraints
	i := slices.IndexFunc(constraints, func(c Condition) bool { return c.Type == "CACertificateValiditiesAcceptable" })
	switch {
	case i >= 0 && constraints[i].Status == "Unknown":
		return Unknown.because("Gardener could not check it. " + constraints[i].Message)
	case i >= 0:
		return Failing.because(cmp.Or(constraints[i].Message, constraints[i].String()))
	case s.Hibernated, s.Hibernating:
		return Unknown.because("Gardener does not check it while the Shoot is hibernated, or should be.")
	case s.Host.silence().Cause != "":
		return Unknown.because("The gardenlet that checks it is not ready.")
	}
	return Passing.because("Gardener reports none that will expire.")
}

func singleControlPlane(s Subject) Verdict {
	if s.HighAvailability == "none" {
		return Failing.because("Its purpose is production, and its control plane is not highly available.")
	}
	return Passing.because("Its control plane survives the loss of a " + s.HighAvailability + ".")
}

func poolAtMaximum(s Subject) Verdict {
	var full []string
	for _, pool := range s.Workers {
		if pool.scales() && s.Signals.PoolNodes[pool.Name] >= pool.Maximum {
			full = append(full, pool.Name+" ("+strconv.Itoa(int(pool.Maximum))+")")
		}
	}
	switch waiting := s.Signals.WaitingPods; {
	case waiting != nil && *waiting == 0:
		return Passing.because("No pod waits for a node.")
	case s.Signals.PoolNodes == nil:
		return Unknown.because("It is unknown which pools the nodes belong to.")
	case len(full) == 0:
		return Passing.because("No pool that can scale is at its maximum.")
	case waiting == nil:
		return Unknown.because("A pool is at its maximum, and Prometheus does not say whether pods wait.")
	default:
		return Failing.becausef("Pods that wait for a node: %d. At its maximum: %s.", *waiting, strings.Join(full, ", "))
	}
}

func networkCeiling(s Subject) Verdict {
	room := s.Outlook.MaxNodes
	if room == 0 {
		return Unknown.because("The Shoot does not say how large its networks are.")
	}
	return failsIf(5*int64(s.Nodes) >= 4*room).becausef("It has %d of the %d nodes that its %s network allows.", s.Nodes, room, s.Outlook.Network)
}

func etcdSize(s Subject) Verdict {
	shares := s.Signals.EtcdShares
	fullest := "main"
	if shares["events"] > shares[fullest] {
		fullest = "events"
	}
	outcome := failsIf(shares[fullest] > 0.7)
	if _, found := shares["main"]; !found && outcome == Passing {
		return Unknown.because("Prometheus does not have the size and the quota of etcd-main.")
	}
	return outcome.becausef("etcd-%s uses %.0f%% of its quota.", fullest, 100*shares[fullest])
}

// backupGrace is how long Gardener's alerts wait before they fire, and backupLimits has their thresholds.
const backupGrace = 15 * time.Minute

var backupLimits = map[string]struct {
	name string
	age  time.Duration
}{"Full": {"full", day}, "Incr": {"delta", 15 * time.Minute}}

func etcdBackup(s Subject) Verdict {
	var overdue []string
	var known, inUse int
	for _, kind := range slices.Sorted(maps.Keys(backupLimits)) {
		backup, found := s.Signals.Backups[kind]
		if found {
			known++
		}
		if backup.Required || backup.Age != nil {
			inUse++
		}
		switch limit := backupLimits[kind]; {
		case !backup.Required:
		case backup.Age == nil:
			overdue = append(overdue, "There has never been a "+limit.name+" backup.")
		case *backup.Age > limit.age+backupGrace:
			last := s.Observed.Add(-*backup.Age).UTC().Format("2 Jan 2006, 15:04 UTC")
			overdue = append(overdue, "The last "+limit.name+" backup is from "+last+".")
		}
	}
	switch {
	case len(overdue) > 0 && s.Observed.Sub(*Latest(&s.Created, s.Woke)) < backupGrace:
		return Unknown.because("etcd has only just started.")
	case len(overdue) > 0:
		return Failing.because(strings.Join(overdue, " "))
	case known < len(backupLimits):
		return Unknown.because("Prometheus does not have the state of the backups of etcd's leader.")
	case inUse == 0 && OrZero(s.Host.Room).Backups:
		return Unknown.because("Its seed is set up for backups, but etcd reports none.")
	case inUse == 0:
		return NotApplicable.because("Its etcd takes no backups.")
	}
	return Passing.because("No backup that is required is overdue.")
}

func pendingUpdate(s Subject) Verdict {
	if pools := s.Outlook.PendingUpdates; len(pools) > 0 {
		return Failing.because("Waiting for a manual in-place update: " + strings.Join(pools, ", ") + ".")
	}
	return Passing.because("No pool waits for a manual update.")
}

func deletionNear(s Subject) Verdict {
	what := "Shoot"
	at := s.Outlook.Expires
	if stale := OrZero(s.Project).Deletion; !stale.IsZero() && (at.IsZero() || stale.Before(at)) {
		what = "Project"
		at = stale
	}
	if at.IsZero() {
		return Passing.because("No deletion is planned.")
	}
	return failsIf(at.Sub(s.Now) <= 14*day).because("Gardener will delete the " + what + " on " + date(at) + ".")
}

func noHibernationSchedule(s Subject) Verdict {
	if s.Outlook.HibernationSchedule {
		return Passing.because("A schedule puts it to sleep.")
	}
	return Failing.because("Its purpose is " + s.Purpose + ", and no schedule puts it to sleep.")
}
