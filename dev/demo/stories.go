package main

import (
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// scene is one cluster before it is written to the database and the garden.
type scene struct {
	demo    *demo
	cluster *fundamentdb.Cluster
	shoot   *landscape.Shoot
	// shoots is what the garden gets: at first just shoot.
	shoots []*landscape.Shoot
}

// stories give the fleet every status and every kind of drift, and some failures.
// The source gardener sees only what they do to the Shoots.
var stories = map[string]func(*scene){
	// Statuses.
	"harbour/sandbox": func(s *scene) { s.shoot.Hibernated = true },
	"harbour/recovery": func(s *scene) {
		s.justCreated("progressing", "Waiting for the worker nodes to join")
		s.shoot.Creating = true
		s.shoot.Updating = true
	},
	"transit/sandbox": func(s *scene) {
		s.justCreated("ready", "Cluster is ready, waiting for health checks to pass")
		s.cluster.Health = "unhealthy"
		s.shoot.Waking = s.demo.source == fleet.Gardener
	},
	"transit/staging": func(s *scene) {
		s.cluster.Updating = true
		s.shoot.Updating = true
		s.later(func(shoot *landscape.Shoot) { shoot.Version = s.cluster.Version + ".6" })
	},
	"weather/production": func(s *scene) { s.loseNode(47 * time.Minute) },
	"customs/batch": func(s *scene) {
		s.failed("error", quotaExceeded, 26*time.Hour)
		s.hitsError("ERR_INFRA_QUOTA_EXCEEDED", quotaExceeded, 26*time.Hour)
	},
	"permits/development": func(s *scene) {
		s.failed("lost", "Shoot not found in Gardener", 3*time.Hour)
		s.shoots = nil // which is drift too
	},
	"statistics/edge": func(s *scene) {
		s.cluster.Status = "deleting"
		s.shoot.Deleting = ago(4 * time.Minute)
	},
	"weather/edge": func(s *scene) {
		s.cluster.Status = "deleted"
		s.shoots = nil
		s.cluster.Syncs = append(s.cluster.Syncs, fundamentdb.Sync{Event: "updated", Status: "pending"})
	},
	"university/development": func(s *scene) { s.cluster.Status = "migrating" }, // from a newer host than we know

	// Causes that the status does not show on Fundament.
	"statistics/production": func(s *scene) { s.changesLater(func() { s.hitsError("ERR_INFRA_QUOTA_EXCEEDED", quotaExceeded, 0) }) },
	"harbour/batch": func(s *scene) {
		s.hitsError("ERR_INFRA_RATE_LIMITS_EXCEEDED", "RequestLimitExceeded: Request limit exceeded.", 35*time.Minute)
	},
	"transit/batch":       (*scene).stalls,
	"land-registry/batch": (*scene).isMuted,
	"libraries/analytics": func(s *scene) {
		s.cluster.Pools[0].Syncs = []fundamentdb.Sync{{Event: "updated", Status: "failed", Info: "machine type x9.huge is not offered in eu-west", Retries: 5}}
	},
	"harbour/production": (*scene).hasOldNodes,

	// Changes between the first two rounds.
	"weather/development": func(s *scene) { s.later(func(shoot *landscape.Shoot) { shoot.Hibernated = true }) },
	"weather/analytics":   func(s *scene) { s.later(func(shoot *landscape.Shoot) { shoot.Seed = "eu-west-3" }) },
	"weather/batch":       (*scene).isMaintained,
	"weather/staging": func(s *scene) {
		s.shoot.Fault = landscape.Unavailable
		s.later(func(shoot *landscape.Shoot) { shoot.Fault = landscape.NoFault })
	},

	// Forced upgrades, besides those of the versions that many run.
	"transit/production":    (*scene).hasOldImage,
	"customs/production":    (*scene).hasOwnProfile,
	"permits/production":    (*scene).hasBadWebhook,
	"archives/production":   (*scene).hasUnlistedVersion,
	"waterworks/production": (*scene).updatesItself,

	// Drift.
	"archives/staging": func(s *scene) {
		s.cluster.Version = "1.33"
		s.shoot.Version = "1.32.5"
	},
	"waterworks/batch": func(s *scene) {
		s.cluster.Deleted = true
		s.cluster.Status = "deleting"
		s.shoot.Deleting = ago(31 * time.Hour)
		s.cluster.Syncs = append(s.cluster.Syncs, fundamentdb.Sync{Event: "deleted", Status: "completed"})
	},
	"land-registry/development": func(s *scene) {
		twin := *s.shoot
		twin.Name += "-copy"
		s.shoots = append(s.shoots, &twin)
	},

	// Collection failures. The first three are one dead seed.
	"harbour/edge":       (*scene).loseSeed,
	"transit/analytics":  (*scene).loseSeed,
	"statistics/batch":   (*scene).loseSeed,
	"libraries/staging":  func(s *scene) { s.later(func(shoot *landscape.Shoot) { shoot.Fault = landscape.WrongPassword }) },
	"customs/analytics":  func(s *scene) { s.later(func(shoot *landscape.Shoot) { shoot.KubeState = landscape.Down }) },
	"forestry/staging":   func(s *scene) { s.later(func(shoot *landscape.Shoot) { shoot.APIServerDown = true }) },
	"forestry/analytics": func(s *scene) { s.shoot.NoSecret = true },
	"permits/staging":    func(s *scene) { s.shoot.Fault = landscape.ForeignCA },

	// Oversized: one that the autoscaler may not shrink, and one that it could.
	"land-registry/production": func(s *scene) { s.idles(true) },
	"waterworks/analytics":     func(s *scene) { s.idles(false) },

	// Other kinds of shoot. The first is behind a private load balancer.
	"customs/staging": func(s *scene) { s.shoot.ProbeFails = []landscape.Span{{}} },
	"university/analytics": func(s *scene) {
		s.shoot.Testing = true
		s.shoot.NoSecret = true
	},
	"harbour/staging":    func(s *scene) { s.shoot.TenantMetrics = landscape.Down },
	"waterworks/staging": func(s *scene) { s.shoot.Nodes[0].Pool = "made-by-hand" },
	"archives/analytics": func(s *scene) {
		s.shoot.Unrestricted = true
		s.shoot.TenantMetrics = landscape.Absent
	},
	"transit/edge": func(s *scene) {
		s.shoot.Workerless = true
		s.shoot.Nodes = nil
		s.shoot.Pods = nil
		s.shoot.Workers = nil
		s.cluster.Pools = nil
	},
}

// strayShoots belong to no cluster.
func strayShoots() []*landscape.Shoot {
	return []*landscape.Shoot{
		{Namespace: "garden-customs", Name: "leftover", ClusterID: idOf("a cluster from before a restore").String()},
		{Namespace: "garden-weather", Name: "experiment", ClusterID: "copy-of-production"},
		{Namespace: "garden-transit", Name: "by-hand"},
		{Namespace: "garden-dissolved", Name: "forgotten", Organization: idOf("an organization from before a restore")},
	}
}

func (s *scene) later(change func(*landscape.Shoot)) {
	s.demo.breakages = append(s.demo.breakages, func() { s.demo.landscape.Update(s.shoot, change) })
}

func (s *scene) justCreated(status, message string) {
	s.cluster.Status = status
	s.cluster.StatusMessage = message
	s.cluster.Events = nil
	s.cluster.Created = ago(8 * time.Minute)
	s.shoot.Created = ago(8 * time.Minute)
	s.shoot.Health = "progressing"
}

func (s *scene) failed(status, message string, age time.Duration) {
	s.cluster.Status = status
	s.cluster.StatusMessage = message
	s.shoot.Failure = message
	s.shoot.UnhealthySince = ago(age)
	s.cluster.Events = append(s.cluster.Events, fundamentdb.Event{Type: "status_error", At: ago(age), Message: message})
}

func (s *scene) loseNode(age time.Duration) {
	s.shoot.Health = "unhealthy"
	s.shoot.UnhealthySince = ago(age)
	s.shoot.Alerts = map[string]string{"KubeletNodeDown": "critical"}
	s.edit(func(shoot *gardener.Shoot) {
		shoot.Status.Conditions[1] = failing("EveryNodeReady", "False", "NodeUnhealthy", `Node "`+s.shoot.Nodes[0].Name+`" is unhealthy: the kubelet stopped posting its status.`, age)
	})
	s.shoot.Nodes[0].Ready = corev1.ConditionUnknown
	s.shoot.Nodes[0].KubeletDown = true
}

func (s *scene) idles(atMinimum bool) {
	inPool := map[string]int{}
	for i := range s.shoot.Nodes {
		node := &s.shoot.Nodes[i]
		node.CPUUsed = 0.09 * float64(node.CPUMillis) / 1000
		node.MemoryUsedBytes = node.MemoryBytes / 6
		inPool[node.Pool]++
	}
	for i := range s.shoot.Workers {
		least := 0
		if atMinimum {
			least = inPool[s.shoot.Workers[i].Name]
		}
		s.cluster.Pools[i].Min = least
		s.shoot.Workers[i].Minimum = int32(least)
	}
}

func (s *scene) loseSeed() {
	s.cluster.Region = "eu-north"
	s.shoot.Region = "eu-north"
	s.shoot.Seed = "eu-north-3"
	s.changesLater(func() {
		s.demo.landscape.PutSeed("eu-north-3", "eu-north", failing("GardenletReady", "Unknown", "SeedStatusUnknown", "Gardenlet stopped posting status updates.", 0))
		s.demo.describeSeeds()
	})
	s.later(func(shoot *landscape.Shoot) {
		shoot.Fault = landscape.Unavailable
		shoot.Health = "unknown"
		shoot.UnhealthySince = time.Now()
	})
}
