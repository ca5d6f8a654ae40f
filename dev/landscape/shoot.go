package landscape

import (
	"net/http"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
)

// Shoot is a Gardener Shoot with its cluster and its Prometheus. Fill it in and
// pass it to Add; from then on change it only through Update. The zero value of
// each field is a healthy, stock Gardener.
type Shoot struct {
	Namespace, Name string
	// ClusterID is the value of the cluster-id label; "" leaves the label off.
	ClusterID string
	// Organization, if set, is what the label of its namespace's Project names from now on.
	Organization uuid.UUID
	// Foreign keeps Add from creating a labelled Project for the namespace.
	Foreign bool
	// Project makes Add create a Project of that name for the namespace, with no label of Fundament's.
	Project string

	Version string // default "1.33.4"
	Region  string // default "eu-west"
	Seed    string // default "seed-1"
	// Health is the status label; default "healthy".
	Health         string
	UnhealthySince time.Time
	Created        time.Time // default a day ago
	Deleting       time.Time

	Hibernated, Workerless, Updating bool
	// Hibernating is the wish without the status. Creating is a first creation that has failed so far.
	Hibernating, Creating bool
	// Testing sets that purpose. Gardener then runs no Prometheus, so set NoSecret too.
	Testing bool
	// Waking is the status without the wish. Failure is the description of a last operation that has failed.
	Waking  bool
	Failure string
	// Workers are those of the spec. Without any, it gets one unless it is Workerless.
	Workers []Worker

	// Edit, if set, changes the object that the garden serves.
	Edit func(*gardener.Shoot)

	Nodes []Node
	Pods  []Pod
	// Alerts has the severity of each firing alert, by its name.
	Alerts map[string]string

	// Unrestricted lets the stock kube-state-metrics see all namespaces.
	Unrestricted bool
	// KubeState is the stock job; its zero value is Up. The tenant jobs' is Absent.
	KubeState, TenantMetrics, TenantCadvisor, NodeExporter Job
	// TwoReplicas has two kube-state-metrics export every object.
	TwoReplicas bool
	// OldExtension keeps only the series of the first release's extension.
	OldExtension bool
	// APIServerDown fails the API server's probes. Each kube-state-metrics goes on serving its cache.
	APIServerDown bool
	// ProbeFails is when only the probe from outside does.
	ProbeFails []Span
	// Unmetered leaves out what the control plane requests.
	Unmetered bool

	Etcd Etcd
	// WaitingPods is what the autoscaler reports. It has no series if this is negative.
	WaitingPods int
	// Gap is a time of which its Prometheus has no sample.
	Gap Span

	// NoSecret and NoCA remove the two objects from the garden.
	NoSecret, NoCA bool
	// SecretURL, if set, replaces the URL in the monitoring secret.
	SecretURL string
	Fault     Fault
	// OnQuery, if set, runs before each authenticated query is answered.
	OnQuery func()
	// Front, if set, returns what answers an authenticated query. It is given the simulated Prometheus.
	Front func(simulated http.Handler) http.Handler
	// Twin, if set, is a shoot whose answers this one gives. Each query is evaluated once for all its twins.
	// InstantTwin takes its place for instant queries.
	Twin, InstantTwin *Shoot
	// Garbled names a field, such as "minimum", that the garden serves with a value of another type.
	Garbled string

	uid string
	// generation counts the times that hibernation was switched.
	generation int64
	ingress    *ingress
}

// Worker is a node pool in a Shoot's spec.
type Worker struct {
	Name, MachineType string
	Minimum, Maximum  int32
}

// Job is the state of a scrape job.
type Job int

// Default is Up for Gardener's own jobs, and Absent for the extension's.
const (
	Default Job = iota
	Up
	Absent
	Down
	// Stale was last scraped four minutes ago, within Prometheus's lookback.
	Stale
	// HalfDown has two targets, of which one is down.
	HalfDown
	// Unsynced is up, and exports nothing yet.
	Unsynced
)

// Node is a worker node.
type Node struct {
	Name string
	// Pool is the worker name, as from kubename.Worker; "" for none.
	Pool string
	// Ready is the condition's status; default True.
	Ready corev1.ConditionStatus
	// Kubelet is the Shoot's version by default. Pressure names a condition that is true.
	Kubelet, System, Kernel, Runtime, MachineType, Pressure string
	Cordoned                                                bool
	// Allocatable resources. The simulated capacity is the same.
	CPUMillis, MemoryBytes, PodSlots int64
	// CPUUsed is in cores.
	CPUUsed         float64
	MemoryUsedBytes int64
	// KubeletDown takes the node's kubelet, cAdvisor and node-exporter down.
	KubeletDown bool
	// Down takes just the jobs with these names down on it.
	Down []string
	// Relabelled leaves the node's series from before a restart behind, with other labels.
	Relabelled bool
	// Life is when it has samples.
	Life Span
}

// Span is a time in the past. A zero Start or End leaves that side open.
type Span struct{ Start, End time.Time }

// Pod has one container. Usage counts only while it is Running on a node whose kubelet is up.
type Pod struct {
	Namespace, Name string
	Phase           corev1.PodPhase // default Running
	// Node is "" for a pod that is not scheduled.
	Node string
	// CPU is in cores, memory in bytes, and the network in bytes a second.
	CPURequest, CPULimit, CPUUsed          float64
	MemoryRequest, MemoryLimit, MemoryUsed float64
	Receive, Transmit                      float64
	// HostNetwork makes it report its node's traffic.
	HostNetwork bool
	// Young has been scraped only once by cAdvisor. Unheard is unknown to kube-state-metrics, which is therefore frozen.
	Young, Unheard bool
}

// Fault is a way in which a shoot's ingress or Prometheus misbehaves.
type Fault int

// The faults. Those from Forbidden on happen after authentication.
const (
	NoFault       Fault = iota
	Unreachable         // connections are closed at once
	ForeignCA           // the certificate is signed by another shoot's CA
	WrongPassword       // the ingress has another password than the garden
	Forbidden           // 403, as while the auth server is down
	Unavailable         // 503, as for a dead Prometheus
	Throttled           // 429
	NotFound            // 404
	BinaryError         // 500 with NUL bytes, invalid UTF-8 and the request's credentials
	Redirect            // 302 to itself
	Hang                // no answer until the client leaves
	HTML                // a login page with status 200
	EndlessBody
	GzipBomb     // 64 MiB that pack into 64 kB
	EmptySamples // 15 MiB of {},
	TinySeries   // as many short series of one part as fit into 3 MiB
	ManyLabels   // one series with 3 MiB of labels
	DeepNesting  // 3 MiB of opening brackets
	Stalls       // 1 MiB of an answer, and then nothing
	EmptyResult
	NaN
	Warnings  // how Thanos marks a partial answer
	IsPartial // how VictoriaMetrics does
)

// WorstAnswers are the faults that would take the most memory.
var WorstAnswers = []Fault{EmptySamples, EndlessBody, GzipBomb, TinySeries, ManyLabels, DeepNesting}

// UID is set by Add.
func (s *Shoot) UID() string { return s.uid }

// TechnicalID is the value of the central store's cluster label.
func (s *Shoot) TechnicalID() string { return "shoot--" + s.Namespace + "--" + s.Name }

// URL is where the shoot's Prometheus listens.
func (s *Shoot) URL() string { return s.ingress.url }

// Credentials returns what the garden holds for this shoot; the CA is PEM.
func (s *Shoot) Credentials() (username, password string, ca []byte) {
	identity := s.ingress.identity.Load()
	return ingressUser, identity.password, identity.authority.pem
}

// Queries counts the requests that have reached the ingress.
func (s *Shoot) Queries() int64 { return s.ingress.requests.Load() }

// InFlight counts the requests that are being answered now.
func (s *Shoot) InFlight() int64 { return s.ingress.inFlight.Load() }

// Overlaps counts the requests that arrived while another was being answered, and still awaited.
func (s *Shoot) Overlaps() int64 { return s.ingress.overlaps.Load() }

// Connections counts the connections that are open now.
func (s *Shoot) Connections() int64 { return s.ingress.connections.Load() }
