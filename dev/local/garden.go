package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// target is the part of a garden that we may read.
type target struct {
	server string
	// namespaces is empty for the whole garden.
	namespaces []string
}

func (t target) String() string {
	if len(t.namespaces) == 0 {
		return "the garden at " + t.server
	}
	return strings.Join(t.namespaces, ", ") + " in the garden at " + t.server
}

// sentence is an error that is all that the user gets to read.
type sentence string

func (s sentence) Error() string { return string(s) }

func say(format string, args ...any) error {
	return sentence(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

// findGarden tries the kubeconfig in the foreground, where an exec plugin can ask for a sign-in and keep the result.
func findGarden(ctx context.Context) (target, error) {
	klog.SetLogger(logr.Discard())
	chosen, err := settings.Load[gardenconn.Access]()
	if err != nil {
		return target{}, err
	}
	config, contextNamespace, err := loadKubeconfig(chosen.Kubeconfig)
	if err != nil {
		return target{}, err
	}
	client, err := garden.NewClient(config)
	if err != nil {
		return target{}, say("The kubeconfig cannot be used: %v.", err)
	}

	t := target{server: config.Host, namespaces: slices.Compact(slices.Sorted(slices.Values(chosen.Namespaces)))}
	projects, err := try(ctx, client, t)
	if errors.Is(err, context.DeadlineExceeded) && config.ExecProvider != nil {
		projects, err = try(ctx, client, t) // the time may have gone on signing in
	}
	if apierrors.IsForbidden(err) && len(t.namespaces) == 0 && contextNamespace != "" {
		t.namespaces = []string{contextNamespace}
		projects, err = try(ctx, client, t)
	}
	if err == nil && projects < len(t.namespaces) {
		return t, say("Not every namespace among %s belongs to a Project: correct GARDEN_NAMESPACES, or your context's namespace.", t)
	}
	return t, explain(err, config, t)
}

func loadKubeconfig(path string) (_ *rest.Config, namespace string, _ error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	rules.MigrationRules = nil
	file, err := rules.Load()
	if err != nil {
		return nil, "", say("The kubeconfig cannot be read: %v.", err)
	}
	if len(file.Clusters) == 0 {
		return nil, "", say("There is no kubeconfig in %s: set KUBECONFIG to your garden's kubeconfig file.",
			strings.Join(rules.GetLoadingPrecedence(), string(os.PathListSeparator)))
	}
	current := file.Contexts[file.CurrentContext]
	if current == nil {
		return nil, "", say("The kubeconfig has no current context: choose your garden's with `kubectl config use-context`.")
	}
	config, err := garden.LoadConfig(path)
	if err != nil {
		return nil, "", say("The kubeconfig cannot be used: %v.", err)
	}
	return config, current.Namespace, nil
}

// try reads what the collector will first, and counts the Projects.
func try(ctx context.Context, client *garden.Client, t target) (int, error) {
	scoped, err := client.Within(garden.Scope{Namespaces: t.namespaces})
	if err != nil {
		return 0, err
	}
	if err := scoped.Ping(ctx); err != nil {
		return 0, err
	}
	projects, err := gardenconn.ListProjects(ctx, scoped)
	return len(projects), err
}

func explain(err error, config *rest.Config, t target) error {
	transport, noAnswer := errors.AsType[*url.Error](err)
	switch {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err) && lacksGardenersAPI(config):
		return say("The cluster at %s is no garden, because it serves no Shoots: use the kubeconfig of your Gardener project, not that of a shoot or a seed.", t.server)
	case apierrors.IsUnauthorized(err):
		return say("The garden at %s does not accept your credentials: sign in again, or get a new kubeconfig.", t.server)
	case apierrors.IsForbidden(err) && len(t.namespaces) == 0:
		return say("You lack the rights to list all Shoots and Projects of %s: name your project's namespace in GARDEN_NAMESPACES or in your context.", t)
	case apierrors.IsForbidden(err):
		return say("You lack the rights to read the Shoots and the Project of %s: ask to be made a member, or name another namespace in GARDEN_NAMESPACES.", t)
	case noAnswer && config.ExecProvider != nil && strings.HasPrefix(transport.Err.Error(), "getting credentials"): // client-go gives it no type
		return say("The kubeconfig's plugin %s gave no credentials (%s).", config.ExecProvider.Command, strings.SplitN(transport.Err.Error(), "\n", 2)[0])
	case noAnswer:
		return say("The garden at %s cannot be reached (%v): check the address, your network and any VPN.", t.server, transport.Err)
	}
	return say("The garden at %s cannot be read: %v.", t.server, err)
}

// lacksGardenersAPI is for a refusal, which any cluster gives before it looks whether it has the resource.
func lacksGardenersAPI(config *rest.Config) bool {
	config = rest.CopyConfig(config)
	config.Timeout = 10 * time.Second
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err == nil {
		_, err = client.ServerResourcesForGroupVersion(gardener.SchemeGroupVersion.String())
	}
	return apierrors.IsNotFound(err)
}
