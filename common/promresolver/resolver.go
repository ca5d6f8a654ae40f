package promresolver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// Resolver finds shoots and keeps their credentials. It is safe for concurrent use.
type Resolver struct {
	byUID      bool
	shoots     ShootWatch
	withID     func(id string) []garden.Shoot
	namespaces Namespaces
	central    *centralStore
	source     *endpointSource
	pool       *connectionPool
	answers    answerBudget
	background answerBudget
	metrics    *metrics

	mutex       sync.Mutex
	credentials map[string]*credentials // by the Shoot's UID
}

// Target is one cluster's Prometheus. Resolve again for each use: it costs no
// request, and a Target stops working when its Shoot is gone.
type Target struct {
	// Shoot says whether a query is worth making: a hibernated one has no Prometheus running.
	Shoot garden.Shoot
	API   promv1.API
	// Client is what API sends through, for a caller that decodes answers itself. Read bounds them more tightly.
	Client api.Client
	// Matcher must be part of every selector, as in `cluster="shoot--acme--web"`.
	// It is empty when the Prometheus holds this shoot alone.
	Matcher string
	// Central means that queries go to a central store.
	Central bool

	connection          connection
	answers, background answerBudget
}

// Endpoint describes where a Target's queries go, for diagnosis.
type Endpoint struct {
	URL string
	// HasShootCA is false if only the system's and the extra roots are trusted.
	HasShootCA bool
}

// Endpoint reads the shoot's secret if no query has done so yet. Queries do not need it.
func (t Target) Endpoint(ctx context.Context) (Endpoint, error) { return t.connection.describe(ctx) }

// New builds a Resolver, which answers once Run has listed the Shoots.
func New(client *garden.Client, options Options) (*Resolver, error) {
	guard, err := newGuard(client, options)
	if err != nil {
		return nil, err
	}
	if options.ByShootUID {
		client, err = client.Within(client.Scope())
		if err != nil {
			return nil, err
		}
	}
	if options.Shoots == nil {
		options.Shoots = garden.WatchShoots(client, cmp.Or(options.Logger, slog.Default()), garden.NoDetails)
	}
	r := &Resolver{
		byUID:       options.ByShootUID,
		shoots:      options.Shoots,
		namespaces:  options.Namespaces,
		source:      &endpointSource{garden: client, guard: guard},
		pool:        newConnectionPool(guard, options.ExtraRoots),
		answers:     newAnswerBudget(1),
		background:  newAnswerBudget(3),
		credentials: map[string]*credentials{},
	}
	if options.Central != nil {
		r.central, err = newCentralStore(*options.Central, guard, options.ExtraRoots)
		if err != nil {
			return nil, err
		}
	}
	r.metrics, err = newMetrics(r, options.Registerer)
	if err != nil {
		return nil, err
	}
	r.withID = r.shoots.IndexShoots(r.idOf)
	r.shoots.OnShootChange(r.dropIfGone)
	return r, nil
}

// idOf returns the id that Resolve takes, or "" if the Shoot has none.
func (r *Resolver) idOf(shoot garden.Shoot) string {
	if r.byUID {
		return shoot.UID
	}
	id, err := uuid.Parse(shoot.ClusterLabel)
	if err != nil {
		return ""
	}
	return id.String()
}

// dropIfGone also meets a Shoot that was replaced while the watch was down, which arrives as an update.
func (r *Resolver) dropIfGone(before, after garden.Shoot) {
	if before.UID != after.UID {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.drop(before.UID)
	}
}

// Run watches the Shoots, and the Seeds if it needs their domains, until ctx ends. It then closes all
// connections. While the garden is away, the last lists and the cached credentials stay in use.
func (r *Resolver) Run(ctx context.Context) {
	var watches sync.WaitGroup
	watches.Go(func() { r.shoots.Run(ctx) })
	watches.Go(func() { r.source.guard.hosts.run(ctx) })
	watches.Wait()
	r.dropWhere(func(string) bool { return true })
	if r.central != nil {
		r.central.close()
	}
}

// WaitForSync returns nil once the Shoots are known, or the reason why they are not.
func (r *Resolver) WaitForSync(ctx context.Context) error {
	err := r.shoots.Wait(ctx)
	if err == nil && r.namespaces != nil {
		err = r.namespaces.WaitForSync(ctx)
	}
	if err != nil {
		return &Error{Kind: KindGarden, Err: err}
	}
	return nil
}

// Shoots returns all that the Resolver follows, also those outside Options.Namespaces, in no order.
// Unlike Resolve, it fails while the watch is down.
func (r *Resolver) Shoots(ctx context.Context) ([]garden.Shoot, error) {
	if err := r.shoots.Current(ctx); err != nil {
		return nil, &Error{Kind: KindGarden, Err: err}
	}
	return r.shoots.Shoots(), nil
}

// Resolve returns the Prometheus of the one Shoot that carries the cluster's id, or with Options.ByShootUID has it as its UID.
func (r *Resolver) Resolve(ctx context.Context, clusterID uuid.UUID) (Target, error) {
	if err := r.WaitForSync(ctx); err != nil {
		return Target{}, err
	}
	// Held from the lookup on, so that a deletion cannot slip in before the entry exists.
	r.mutex.Lock()
	defer r.mutex.Unlock()
	shoot, err := r.find(clusterID)
	if err != nil {
		return Target{}, err
	}
	if shoot.Undecodable != "" {
		return Target{}, failure(KindGarden, "%s", shoot.Undecodable)
	}

	return r.targetOf(shoot), nil
}

// ResolveGone returns the central store, if there is one, for the past of a Shoot that no longer exists.
// A new Shoot of the same name has the same technical id. successor is when that was created, or zero.
func (r *Resolver) ResolveGone(technicalID string) (_ Target, successor time.Time, found bool) {
	if r.central == nil || technicalID == "" {
		return Target{}, successor, false
	}
	for _, shoot := range r.shoots.Shoots() {
		if shoot.TechnicalID == technicalID {
			successor = shoot.Created
		}
	}
	return r.targetOf(garden.Shoot{TechnicalID: technicalID}), successor, true
}

// targetOf needs the mutex, unless there is a central store.
func (r *Resolver) targetOf(shoot garden.Shoot) Target {
	target := Target{Shoot: shoot, Central: r.central != nil, answers: r.answers, background: r.background}
	if r.central != nil {
		target.Matcher, target.connection = r.central.forShoot(shoot)
	} else {
		kept := r.credentials[shoot.UID]
		if kept == nil {
			kept = newCredentials(types.NamespacedName{Namespace: shoot.Namespace, Name: shoot.Name}, r.source.read, r.pool.release, r.metrics)
			r.credentials[shoot.UID] = kept
		}
		target.connection = shootConnection{kept, r.pool, r.source.guard.hosts}
	}
	target.Client = apiClient{target.connection, r.answers, shoot.Namespace}
	target.API = promv1.NewAPI(target.Client)
	return target
}

// ForgetNamespace drops the credentials and connections of the Shoots in a
// garden namespace. Call it when the namespace leaves Options.Namespaces.
func (r *Resolver) ForgetNamespace(namespace string) {
	r.dropWhere(func(of string) bool { return of == namespace })
}

func (r *Resolver) find(clusterID uuid.UUID) (garden.Shoot, error) {
	claims := r.withID(clusterID.String())
	var found garden.Shoot
	var names []string
	for _, shoot := range claims {
		if r.namespaces == nil || r.namespaces.Contains(shoot.Namespace) {
			found = shoot
			names = append(names, shoot.String())
		}
	}
	if len(names) == 1 {
		return found, nil
	}
	mark := fmt.Sprintf("the label %s=%s", garden.ClusterIDLabel, clusterID)
	if r.byUID {
		mark = "the UID " + clusterID.String()
	}
	switch {
	case len(names) > 1:
		slices.Sort(names)
		return garden.Shoot{}, failure(KindAmbiguousShoot, "%d Shoots carry %s: %s", len(names), mark, strings.Join(names, ", "))
	case len(claims) > 0:
		return garden.Shoot{}, failure(KindNoShoot, "only a Shoot outside our garden namespaces carries %s: %s", mark, claims[0])
	default:
		return garden.Shoot{}, failure(KindNoShoot, "no Shoot carries %s", mark)
	}
}

func (r *Resolver) dropWhere(matches func(namespace string) bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for uid, kept := range r.credentials {
		if matches(kept.shoot.Namespace) {
			r.drop(uid)
		}
	}
}

// drop needs the mutex.
func (r *Resolver) drop(uid string) {
	if kept := r.credentials[uid]; kept != nil {
		delete(r.credentials, uid)
		kept.drop()
	}
}
