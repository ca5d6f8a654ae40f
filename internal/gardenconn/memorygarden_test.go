package gardenconn

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// memoryGarden serves labelled Projects without a socket, so that tests can run on a fake clock.
type memoryGarden struct {
	mutex    sync.Mutex
	projects map[string]gardener.Project
	version  int
	down     bool
	watch    *io.PipeWriter
}

func (g *memoryGarden) RoundTrip(request *http.Request) (*http.Response, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	query := request.URL.Query()
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: http.NoBody}
	switch {
	case g.down || query.Get("labelSelector") != garden.OrganizationIDLabel:
		return nil, errors.New("the garden is away")
	case query.Get("watch") == "":
		list := gardener.ProjectList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(g.version)}}
		for _, project := range g.projects {
			list.Items = append(list.Items, project)
		}
		body, err := json.Marshal(list)
		response.Body = io.NopCloser(strings.NewReader(string(body)))
		return response, err
	case query.Get("resourceVersion") != strconv.Itoa(g.version):
		response.StatusCode = http.StatusGone
	default:
		reader, writer := io.Pipe()
		context.AfterFunc(request.Context(), func() { _ = writer.Close() })
		response.Body, g.watch = reader, writer
	}
	return response, nil
}

func (g *memoryGarden) put(name, namespace string) { g.change("MODIFIED", name, namespace) }
func (g *memoryGarden) remove(name string)         { g.change("DELETED", name, "") }

// change returns when the watcher has done all that it can without time passing.
func (g *memoryGarden) change(kind, name, namespace string) {
	defer synctest.Wait()
	g.mutex.Lock()
	g.version++
	project := gardener.Project{TypeMeta: metav1.TypeMeta{APIVersion: gardener.SchemeGroupVersion.String(), Kind: "Project"}}
	project.Name, project.Spec.Namespace = name, &namespace
	if kind == "DELETED" {
		project = g.projects[name]
		delete(g.projects, name)
	}
	project.ResourceVersion = strconv.Itoa(g.version)
	if kind != "DELETED" {
		g.projects[name] = project
	}
	watch := g.watch
	g.mutex.Unlock()
	if watch != nil {
		// A write to a watch that has ended is lost, as on a real connection.
		_ = json.NewEncoder(watch).Encode(metav1.WatchEvent{Type: kind, Object: runtime.RawExtension{Object: &project}})
	}
}

func (g *memoryGarden) setDown(down bool) {
	g.mutex.Lock()
	if g.down = down; down && g.watch != nil {
		_ = g.watch.Close()
	}
	g.mutex.Unlock()
	pass(2 * time.Minute)
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func newWatcher(t *testing.T, options ProjectOptions) (*Projects, *memoryGarden) {
	g := &memoryGarden{projects: map[string]gardener.Project{}, version: 1}
	client, err := garden.NewClient(&rest.Config{Host: "http://garden.invalid", Transport: g})
	require.NoError(t, err)
	options.Logger = slog.New(slog.DiscardHandler)
	w, err := NewProjects(client, options)
	require.NoError(t, err)
	return w, g
}

func run(t *testing.T, w *Projects) {
	go w.Run(t.Context())
	pass(time.Second)
}

// recorder is a subscriber that notes the events that it handled.
type recorder struct {
	mutex  sync.Mutex
	events []string
}

// subscribe calls before, if there is one, ahead of each event, and fails with it.
func subscribe(w *Projects, name string, before func(context.Context, Event) error) *recorder {
	r := &recorder{}
	w.Subscribe(name, func(ctx context.Context, event Event) error {
		if before != nil {
			if err := before(ctx, event); err != nil {
				return err
			}
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.events = append(r.events, string(event.Type)+" "+event.Namespace)
		return nil
	})
	synctest.Wait()
	return r
}

// take returns the events since the last take.
func (r *recorder) take() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	events := slices.Clone(r.events)
	r.events = nil
	return events
}
