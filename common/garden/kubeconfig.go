package garden

import (
	"errors"
	"log/slog"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth providers that kubectl has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// LoadConfig reads a kubeconfig file as kubectl does. With "" it follows client-go's usual
// rules: KUBECONFIG, ~/.kube/config, then the pod's service account.
func LoadConfig(kubeconfig string) (*rest.Config, error) { return LoadContext(kubeconfig, "") }

// LoadContext is LoadConfig for another context than the current one.
func LoadContext(kubeconfig, context string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no kubeconfig that names a server, and no service account")
	}
	if err != nil {
		return nil, err
	}
	if config.AuthConfigPersister != nil {
		config.AuthConfigPersister = tolerantPersister{config.AuthConfigPersister}
	}
	return config, nil
}

// tolerantPersister keeps a renewed token in use when the kubeconfig is read-only, as a mounted Secret is. client-go would drop it.
type tolerantPersister struct {
	file rest.AuthProviderConfigPersister
}

func (p tolerantPersister) Persist(tokens map[string]string) error {
	if err := p.file.Persist(tokens); err != nil {
		slog.Warn("the renewed token cannot be written to the kubeconfig, so only this process has it", "error", err)
	}
	return nil
}
