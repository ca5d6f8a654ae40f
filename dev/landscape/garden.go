package landscape

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GardenFault is a way in which the garden API misbehaves.
type GardenFault int

// Setting any fault, or none, also ends the running watches.
const (
	GardenWorks          GardenFault = iota
	GardenDown                       // 503 for everything
	GardenThrottled                  // 429 for everything
	GardenSilent                     // no answer while the fault lasts
	GardenExpired                    // 410 for watches, and for every page but the first
	GardenForbidden                  // 403 for secrets and CAs
	GardenPermissive                 // access reviews allow everything, as for an administrator
	GardenForMembers                 // 403 for every cluster-wide list and watch but those of Seeds and CloudProfiles, as for a project's member
	GardenOfFirstRelease             // 403 for Seeds and profiles
)

// Garden is the simulated garden API.
type Garden struct {
	landscape                                             *Landscape
	shoots, projects, seeds, profiles, namespacedProfiles *collection

	lists, reads, pageLimit atomic.Int64

	mutex      sync.Mutex
	fault      GardenFault
	faultEnded chan struct{}
	onList     func()
	identity   string
}

func newGarden(l *Landscape) *Garden {
	return &Garden{
		landscape: l, shoots: newCollection(), projects: newCollection(), faultEnded: make(chan struct{}), identity: Identity,
		seeds: newCollection(), profiles: newCollection(), namespacedProfiles: newCollection(),
	}
}

// Identity is a garden's, until SetIdentity.
const Identity = "simulated-garden"

// SetIdentity makes this another garden.
func (g *Garden) SetIdentity(identity string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.identity = identity
}

func (g *Garden) getIdentity(w http.ResponseWriter, _ *http.Request) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	send(w, http.StatusOK, corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, Data: map[string]string{"cluster-identity": g.identity}})
}

// SetFault starts a fault, and ends the one before.
func (g *Garden) SetFault(fault GardenFault) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	close(g.faultEnded)
	g.fault = fault
	g.faultEnded = make(chan struct{})
}

// OnList runs hook after each page of Shoots or Projects has been read, and before it is sent.
func (g *Garden) OnList(hook func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.onList = hook
}

// LimitPages makes pages smaller than clients ask for, as an API server may.
func (g *Garden) LimitPages(size int) { g.pageLimit.Store(int64(size)) }

// Lists counts the pages of Shoots and Projects that were asked for.
func (g *Garden) Lists() int64 { return g.lists.Load() }

// Reads counts the requests for a secret or a CA.
func (g *Garden) Reads() int64 { return g.reads.Load() }

func (g *Garden) state() (GardenFault, <-chan struct{}, func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.fault, g.faultEnded, g.onList
}

func (g *Garden) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/shoots", g.listOrWatch("ShootList", g.shoots))
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/projects", g.listOrWatch("ProjectList", g.projects))
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/namespaces/{namespace}/shoots", g.listOrWatch("ShootList", g.shoots))
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/seeds", g.listOrWatch("SeedList", g.seeds))
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/cloudprofiles", g.listOrWatch("CloudProfileList", g.profiles))
	for _, where := range []string{"", "namespaces/{namespace}/"} {
		mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/"+where+"namespacedcloudprofiles", g.listOrWatch("NamespacedCloudProfileList", g.namespacedProfiles))
	}
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/projects/{name}", g.getProject)
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1", func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, metav1.APIResourceList{}) })
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}", g.getNamespace)
	mux.HandleFunc("GET /api/v1/namespaces/kube-system/configmaps/cluster-identity", g.getIdentity)
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/{resource}/{name}", g.get)
	mux.HandleFunc("POST /apis/authentication.k8s.io/v1/selfsubjectreviews", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"status": {"userInfo": {"username": "system:serviceaccount:fleetview:fleetview-collector"}}}`)
	})
	mux.HandleFunc("POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews", g.reviewAccess)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch fault, ended, _ := g.state(); fault {
		case GardenDown:
			refuse(w, apierrors.NewServiceUnavailable("the garden is down"))
		case GardenThrottled:
			w.Header().Set("Retry-After", "1")
			refuse(w, apierrors.NewTooManyRequests("too many requests", 1))
		case GardenSilent:
			select {
			case <-r.Context().Done():
			case <-ended:
			}
			panic(http.ErrAbortHandler) // drops the connection
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func (g *Garden) get(w http.ResponseWriter, r *http.Request) {
	g.reads.Add(1)
	resource := schema.GroupResource{Resource: r.PathValue("resource")}
	name := r.PathValue("name")
	if fault, _, _ := g.state(); fault == GardenForbidden {
		refuse(w, apierrors.NewForbidden(resource, name, fmt.Errorf("no role grants %s", resource)))
		return
	}
	shootName, ending, _ := strings.Cut(name, ".")
	g.landscape.mutex.RLock()
	defer g.landscape.mutex.RUnlock()
	switch shoot := g.landscape.shoots[r.PathValue("namespace")+"/"+shootName]; {
	case shoot != nil && resource.Resource == "secrets" && ending == "monitoring" && !shoot.NoSecret:
		send(w, http.StatusOK, secretObject(shoot))
	case shoot != nil && resource.Resource == "configmaps" && ending == "ca-cluster" && !shoot.NoCA:
		send(w, http.StatusOK, caObject(shoot))
	default:
		refuse(w, apierrors.NewNotFound(resource, name))
	}
}

func (g *Garden) listOrWatch(listKind string, objects *collection) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		parsed, err := labels.Parse(r.FormValue("labelSelector"))
		selector := wanted{parsed, r.PathValue("namespace")}
		watching := r.FormValue("watch") == "true"
		fault, _, _ := g.state()
		switch {
		case err != nil:
			refuse(w, apierrors.NewBadRequest(err.Error()))
		case !fault.mayFollow(path.Base(r.URL.Path), selector.namespace):
			refuse(w, apierrors.NewForbidden(schema.GroupResource{Resource: path.Base(r.URL.Path)}, "", errors.New("not at the cluster scope")))
		case fault == GardenExpired && (watching || r.FormValue("continue") != ""):
			refuse(w, apierrors.NewResourceExpired("too old resource version"))
		case watching:
			g.watch(w, r, objects, selector)
		default:
			g.list(w, r, listKind, objects, selector)
		}
	}
}

func (g *Garden) list(w http.ResponseWriter, r *http.Request, kind string, objects *collection, selector wanted) {
	counted := objects == g.shoots || objects == g.projects
	if counted {
		g.lists.Add(1)
	}
	limit, _ := strconv.Atoi(r.FormValue("limit")) // none means all
	if smaller := int(g.pageLimit.Load()); smaller > 0 {
		limit = smaller
	}
	// Later pages keep the first one's version, so that a watch replays what changed meanwhile.
	version, after, continued := strings.Cut(r.FormValue("continue"), ":")
	items, more, current := objects.page(selector, after, limit)
	if !continued {
		version = strconv.Itoa(current)
	}
	page := struct {
		metav1.TypeMeta
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []metav1.Object `json:"items"`
	}{gardenerKind(kind), metav1.ListMeta{ResourceVersion: version}, items}
	if more {
		page.Metadata.Continue = version + ":" + keyOf(items[len(items)-1])
	}
	if _, _, hook := g.state(); hook != nil && counted {
		hook()
	}
	send(w, http.StatusOK, page)
}

func (g *Garden) watch(w http.ResponseWriter, r *http.Request, objects *collection, selector wanted) {
	version, _ := strconv.Atoi(r.FormValue("resourceVersion")) // none replays everything
	_, interrupted, _ := g.state()
	seconds, _ := strconv.Atoi(r.FormValue("timeoutSeconds"))
	timeout := time.After(cmp.Or(time.Duration(seconds)*time.Second, time.Hour))
	w.Header().Set("Content-Type", "application/json")
	for {
		events, next, changed := objects.since(selector, version)
		select {
		case <-interrupted:
			return
		default:
		}
		for _, e := range events {
			_ = json.NewEncoder(w).Encode(e) // a client that has left ends the loop below
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-changed:
			version = next
		case <-timeout:
			return
		case <-interrupted:
			return
		case <-r.Context().Done():
			return
		}
	}
}

func refuse(w http.ResponseWriter, failure *apierrors.StatusError) {
	status := failure.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	send(w, int(status.Code), status)
}

func send[Object any](w http.ResponseWriter, status int, object Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object) // a client that has left needs no answer
}
