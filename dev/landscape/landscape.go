// Package landscape simulates a Gardener landscape on loopback: a garden API,
// and for each shoot an HTTPS Prometheus with its own CA and password. Queries
// go through Prometheus's real engine, over the series that Gardener's has.
package landscape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Options tunes a landscape.
type Options struct {
	// ReuseAnswers evaluates each instant query once per shoot, until the shoot
	// is updated, so that a benchmark measures the client.
	ReuseAnswers bool
	// ShootsPerListener lets that many shoots, added at once, share an address, a CA and their reused
	// answers, since a machine has too few ports for a very large fleet. Each keeps its own password.
	ShootsPerListener int
}

// Landscape is a running simulation. Its methods are safe for concurrent use.
type Landscape struct {
	// Garden injects faults into the garden API, and counts its requests.
	Garden *Garden
	// Kubeconfig is the path of a file for GARDENER_KUBECONFIG.
	Kubeconfig string
	// CentralURL is a store that holds all shoots' series under the label "cluster".
	CentralURL string

	options   Options
	engine    *promql.Engine
	gardenURL string
	servers   []*http.Server

	mutex  sync.RWMutex // guards shoots, and the fields of each
	shoots map[string]*Shoot
	owners sync.Map // garden namespace to organization id
	seeds  sync.Map // their names
	// versions are those of timelessProfile.
	versions []string
}

// Start starts an empty landscape.
func Start(options Options) (*Landscape, error) {
	l := &Landscape{options: options, engine: newEngine(), shoots: map[string]*Shoot{}}
	l.Garden = newGarden(l)
	dir, err := os.MkdirTemp("", "fleetview-landscape-")
	if err != nil {
		return nil, err
	}
	l.Kubeconfig = filepath.Join(dir, "kubeconfig")

	l.gardenURL, err = l.serve(l.Garden.routes())
	if err == nil {
		l.CentralURL, err = l.serve(http.HandlerFunc(l.answerCentrally))
	}
	if err == nil {
		err = writeKubeconfig(l.Kubeconfig, l.gardenURL)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func writeKubeconfig(path, server string) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"garden": {Server: server}},
		Contexts:       map[string]*clientcmdapi.Context{"garden": {Cluster: "garden"}},
		CurrentContext: "garden",
	}, path)
}

// New starts a landscape with the given shoots, for the length of a test.
func New(t testing.TB, shoots ...*Shoot) *Landscape {
	t.Helper()
	l, err := Start(Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	require.NoError(t, l.Add(shoots...))
	return l
}

// RESTConfig reaches the garden.
func (l *Landscape) RESTConfig() *rest.Config { return &rest.Config{Host: l.gardenURL} }

// Add starts the shoots, and gives each one's namespace a labelled Project
// unless it has one. A shoot replaces another of the same name.
func (l *Landscape) Add(shoots ...*Shoot) error {
	for i, shoot := range shoots {
		shoot.uid = uuid.NewString()
		shoot.Namespace = cmp.Or(shoot.Namespace, "garden-acme")
		shoot.Name = cmp.Or(shoot.Name, "s"+shoot.uid[:8])
		shoot.Version = cmp.Or(shoot.Version, "1.33.4")
		shoot.Region = cmp.Or(shoot.Region, "eu-west")
		shoot.Seed = cmp.Or(shoot.Seed, "seed-1")
		shoot.Health = cmp.Or(shoot.Health, "healthy")
		shoot.Created = cmp.Or(shoot.Created, time.Now().Add(-24*time.Hour))
		var err error
		if place := i % max(1, l.options.ShootsPerListener); place > 0 {
			shoot.ingress = shoots[i-place].ingress.addGuest(shoot)
		} else if shoot.ingress, err = startIngress(l, shoot); err != nil {
			return fmt.Errorf("start the ingress of %s: %w", shoot.Name, err)
		}
		if shoot.Organization != uuid.Nil {
			l.owners.Store(shoot.Namespace, shoot.Organization.String())
		}
		if shoot.Project != "" {
			l.PutProject(shoot.Project, shoot.Namespace, nil)
		} else if !shoot.Foreign {
			l.SetProject(shoot.Namespace, true)
		}

		l.mutex.Lock()
		replaced := l.shoots[shoot.key()]
		l.shoots[shoot.key()] = shoot
		l.provideFor(shoot)
		l.Garden.shoots.put(served(shoot))
		l.mutex.Unlock()
		if replaced != nil {
			replaced.ingress.close()
		}
	}
	return nil
}

// Update changes a shoot, except for its name, and tells the garden's watchers.
func (l *Landscape) Update(shoot *Shoot, change func(*Shoot)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	asleep := shoot.Hibernated || shoot.Hibernating
	change(shoot)
	if asleep != (shoot.Hibernated || shoot.Hibernating) {
		shoot.generation++
	}
	shoot.ingress.answers.Clear()
	if shoot.Fault == Unreachable || shoot.Fault == ForeignCA {
		shoot.ingress.hangUp()
	}
	l.provideFor(shoot)
	l.Garden.shoots.put(served(shoot))
}

// Remove deletes the Shoot from the garden. Its ingress keeps running, so that
// a test can see a client let go of it.
func (l *Landscape) Remove(shoot *Shoot) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.shoots, shoot.key())
	l.servers = append(l.servers, shoot.ingress.server)
	l.Garden.shoots.delete(shoot.key())
}

// RemoveFromGarden is Remove, except that the central store keeps the shoot's series.
func (l *Landscape) RemoveFromGarden(shoot *Shoot) { l.Garden.shoots.delete(shoot.key()) }

// SetProject creates or changes the Project of a garden namespace, with or without Fundament's label.
func (l *Landscape) SetProject(namespace string, labelled bool) {
	var labels map[string]string
	if labelled {
		owner, _ := l.owners.LoadOrStore(namespace, "019b4000-0000-7000-8000-0000000000ff")
		labels = map[string]string{"fundament.io/organization-id": owner.(string)}
	}
	l.PutProject("project-of-"+namespace, namespace, labels)
}

// PutProject creates or changes any Project.
func (l *Landscape) PutProject(name, namespace string, labels map[string]string) {
	l.Garden.projects.put(projectObject(name, namespace, labels))
}

// Close stops every server.
func (l *Landscape) Close() error {
	l.mutex.Lock()
	servers := l.servers
	for _, shoot := range l.shoots {
		servers = append(servers, shoot.ingress.server)
	}
	l.mutex.Unlock()
	for _, server := range servers {
		_ = server.Close() // reports only a listener that was closed before
	}
	return errors.Join(l.engine.Close(), os.RemoveAll(filepath.Dir(l.Kubeconfig)))
}

func (l *Landscape) serve(handler http.Handler) (string, error) {
	listener, err := listen()
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler}
	l.servers = append(l.servers, server)
	go func() { _ = server.Serve(listener) }() // returns when it is closed
	return "http://" + listener.Addr().String(), nil
}

func listen() (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
}

// view returns a copy of the shoot that is safe to read while others update it.
func (l *Landscape) view(shoot *Shoot) Shoot {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return *shoot
}

func (s *Shoot) key() string { return s.Namespace + "/" + s.Name }
