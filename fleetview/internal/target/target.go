// Package target finds the part of a garden that a kubeconfig may read, and says in one sentence what stands in the way.
package target

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// Target is a part of a garden.
type Target struct {
	Server string
	// Namespaces is empty for the whole garden.
	Namespaces []string

	// Client reads only this part, which has these Projects.
	Client   *garden.Client
	Projects []gardenconn.Project
}

func (t Target) String() string {
	if len(t.Namespaces) == 0 {
		return "the garden at " + t.Server
	}
	return strings.Join(t.Namespaces, ", ") + " in the garden at " + t.Server
}

// Find returns the named Projects, or else the namespaces of the Access. With neither, it is the
// whole garden or, for a project's member, the namespace of the context.
func Find(ctx context.Context, access gardenconn.Access, projects []string) (Target, error) {
	config, contextNamespace, err := Load(access)
	if err != nil {
		return Target{}, err
	}
	client, err := garden.NewClient(config)
	if err != nil {
		return Target{}, say("The kubeconfig cannot be used: %v.", err)
	}
	t := Target{Server: config.Host, Namespaces: access.Namespaces}
	if len(projects) > 0 {
		t.Namespaces = nil
		for _, name := range projects {
			namespace, err := namespaceOf(ctx, client, config, name)
			if err != nil {
				return t, err
			}
			t.Namespaces = append(t.Namespaces, namespace)
		}
	}
	t.Namespaces = slices.Compact(slices.Sorted(slices.Values(t.Namespaces)))

	err = t.read(ctx, client)
	if errors.Is(err, context.DeadlineExceeded) && config.ExecProvider != nil {
		err = t.read(ctx, client) // the time may have gone on signing in
	}
	if apierrors.IsForbidden(err) && len(t.Namespaces) == 0 && contextNamespace != "" {
		t.Namespaces = []string{contextNamespace}
		err = t.read(ctx, client)
	}
	if err == nil && len(t.Projects) < len(t.Namespaces) {
		return t, say("Not every namespace among %s belongs to a Project: correct GARDEN_NAMESPACES, or your context's namespace.", t)
	}
	return t, explain(err, config, t)
}

func namespaceOf(ctx context.Context, client *garden.Client, config *rest.Config, project string) (string, error) {
	namespace, err := client.ProjectNamespace(ctx, project)
	refused := apierrors.IsNotFound(err) || apierrors.IsForbidden(err)
	switch {
	case refused && !lacksGardenersAPI(config):
		return "", say("The garden at %s has no Project %q that you may read.", config.Host, project)
	case err == nil && namespace == "":
		return "", say("The Project %q has no namespace yet.", project)
	}
	return namespace, explain(err, config, Target{Server: config.Host})
}

// read sets the Client and the Projects, and tries what each command does first.
func (t *Target) read(ctx context.Context, client *garden.Client) (err error) {
	t.Client, err = client.Within(garden.Scope{Namespaces: t.Namespaces})
	if err != nil {
		return err
	}
	if err := t.Client.Ping(ctx); err != nil {
		return err
	}
	t.Projects, err = gardenconn.ListProjects(ctx, t.Client)
	return err
}

// ReadKubeconfig merges the files as kubectl does. The path may be empty.
func ReadKubeconfig(path string) (*clientcmdapi.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	rules.MigrationRules = nil
	file, err := rules.Load()
	if err != nil {
		return nil, say("The kubeconfig cannot be read: %v.", err)
	}
	if len(file.Clusters) == 0 {
		return nil, say("There is no kubeconfig in %s: name your garden's with --kubeconfig or KUBECONFIG.",
			strings.Join(rules.GetLoadingPrecedence(), string(os.PathListSeparator)))
	}
	return file, nil
}

// Load returns the chosen context, and makes no request.
func Load(access gardenconn.Access) (_ *rest.Config, namespace string, _ error) {
	file, err := ReadKubeconfig(access.Kubeconfig)
	if err != nil {
		return nil, "", err
	}
	chosen := file.Contexts[cmp.Or(access.Context, file.CurrentContext)]
	switch {
	case chosen == nil && access.Context != "":
		return nil, "", say("The kubeconfig has no context %q: `kubectl config get-contexts` lists them.", access.Context)
	case chosen == nil:
		return nil, "", say("The kubeconfig has no current context: choose your garden's with --context.")
	}
	config, err := garden.LoadContext(access.Kubeconfig, access.Context)
	if err != nil {
		return nil, "", say("The kubeconfig cannot be used: %v.", err)
	}
	return config, chosen.Namespace, nil
}
