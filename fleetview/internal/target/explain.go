package target

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// say makes an error that is all that the user gets to read.
func say(format string, args ...any) error {
	return errors.New(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

func explain(err error, config *rest.Config, t Target) error {
	transport, noAnswer := errors.AsType[*url.Error](err)
	switch {
	case err == nil:
		return nil
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err) && lacksGardenersAPI(config):
		return say("The cluster at %s is no garden, because it serves no Shoots: use the kubeconfig of your Gardener project, not that of a shoot or a seed.", t.Server)
	case apierrors.IsUnauthorized(err):
		return say("The garden at %s does not accept your credentials: sign in again, or get a new kubeconfig.", t.Server)
	case apierrors.IsForbidden(err) && len(t.Namespaces) == 0:
		return say("You lack the rights to list all Shoots and Projects of %s: name your project's namespace in GARDEN_NAMESPACES or in your context.", t)
	case apierrors.IsForbidden(err):
		return say("You lack the rights to read the Shoots and the Project of %s: ask to be made a member, or name another namespace in GARDEN_NAMESPACES.", t)
	case noAnswer && config.ExecProvider != nil && strings.HasPrefix(transport.Err.Error(), "getting credentials"): // client-go gives it no type
		return say("The kubeconfig's plugin %s gave no credentials (%s).", config.ExecProvider.Command, strings.SplitN(transport.Err.Error(), "\n", 2)[0])
	case noAnswer:
		return say("The garden at %s cannot be reached (%v): check the address, your network and any VPN.", t.Server, transport.Err)
	}
	return say("The garden at %s cannot be read: %v.", t.Server, err)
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
