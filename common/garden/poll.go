package garden

import (
	"context"
	"maps"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

const pollInterval = 10 * time.Second

// polledProjects is the feed of the Projects of a Scope's namespaces. A member may get a Project, but not watch it.
type polledProjects struct {
	client *Client
	trim   func(runtime.Object) trimmed

	mutex sync.Mutex
	// names has the Project of each namespace. held is what the informer has, by name.
	names map[string]string
	held  map[string]trimmed
}

func (p *polledProjects) list(ctx context.Context) (*metainternal.List, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	listed := &metainternal.List{}
	for _, project := range found {
		listed.Items = append(listed.Items, project)
	}
	p.held = found
	return listed, nil
}

func (p *polledProjects) watch(ctx context.Context, _ metav1.ListOptions) (func(func(watch.Event) bool), error) {
	return func(send func(watch.Event) bool) {
		for ticks := time.Tick(pollInterval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if err := p.sendChanges(ctx, send); err != nil {
				// The informer then lists again, and reports the cause if it lasts.
				send(watch.Event{Type: watch.Error, Object: &apierrors.NewResourceExpired(err.Error()).ErrStatus})
				return
			}
		}
	}, nil
}

func (p *polledProjects) sendChanges(ctx context.Context, send func(watch.Event) bool) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found, err := p.read(ctx)
	if err != nil {
		return err
	}
	gone := maps.Clone(p.held)
	for name, project := range found {
		// An informer takes a change to an object that it lacks as an addition.
		if before := p.held[name]; before == nil || before.GetResourceVersion() != project.GetResourceVersion() {
			send(watch.Event{Type: watch.Modified, Object: project})
		}
		delete(gone, name)
	}
	for _, project := range gone {
		send(watch.Event{Type: watch.Deleted, Object: project})
	}
	p.held = found
	return nil
}

func (p *polledProjects) read(ctx context.Context) (map[string]trimmed, error) {
	found := map[string]trimmed{}
	names := map[string]string{}
	for _, namespace := range p.client.scope.Namespaces {
		project, err := p.client.projectOf(ctx, namespace, p.names[namespace])
		if err != nil {
			return nil, err
		}
		if project == nil {
			continue
		}
		names[namespace] = project.Name
		if p.client.scope.Projects.Matches(labels.Set(project.Labels)) {
			found[project.Name] = p.trim(project)
		}
	}
	p.names = names
	return found, nil
}
