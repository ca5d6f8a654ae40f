//go:build e2e

package realstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerenvtest "github.com/gardener/gardener/test/envtest"
	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// APIServer is a kube-apiserver with its etcd, and with Gardener's own API server behind it.
type APIServer struct {
	// Client, Config and the file Kubeconfig are an administrator's.
	Client     client.Client
	Config     *rest.Config
	Kubeconfig string

	environment *gardenerenvtest.GardenerTestEnvironment
	dir         string
}

// StartAPIServer installs the programs if they are missing, and starts them. It leaves on those of the admission plugins below that are named.
func StartAPIServer(ctx context.Context, plugins ...string) (_ *APIServer, err error) {
	log.SetLogger(logr.Discard())
	bin, err := controlPlaneBin(ctx)
	if err != nil {
		return nil, fmt.Errorf("find kube-apiserver and etcd: %w", err)
	}
	// A process can run Gardener's API server within itself only once.
	gardenerAPIServer, err := tool("gardener-apiserver")
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(kubernetes.AddSeedSchemeToScheme(scheme), kubernetes.AddGardenSchemeToScheme(scheme)); err != nil {
		return nil, err
	}
	// These need a landscape around a Shoot: profiles, seeds, credentials and extensions.
	disabled := slices.DeleteFunc([]string{
		"DeletionConfirmation", "ResourceReferenceManager", "ExtensionValidator", "ShootQuotaValidator",
		"ShootValidator", "ShootTolerationRestriction", "ShootMutator", "ShootDNS",
	}, func(plugin string) bool { return slices.Contains(plugins, plugin) })
	api := &APIServer{environment: &gardenerenvtest.GardenerTestEnvironment{
		Environment: &envtest.Environment{
			BinaryAssetsDirectory: bin, UseExistingCluster: new(false), ControlPlaneStartTimeout: waitTimeout, ControlPlaneStopTimeout: time.Minute,
		},
		UseExistingGardener: new(false),
		GardenerAPIServer: &gardenerenvtest.GardenerAPIServer{Path: gardenerAPIServer, StartTimeout: waitTimeout, Args: []string{
			"--disable-admission-plugins=" + strings.Join(disabled, ","),
		}},
	}}
	// Gardener's tokens are for the audience gardener. No controller runs here that would finish a deletion in the foreground.
	api.environment.ControlPlane.GetAPIServer().Configure().Set("api-audiences", "kubernetes,gardener").Set("enable-garbage-collector", "false")
	api.dir, err = os.MkdirTemp("", "fleetview-realstack-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, api.Close())
		}
	}()

	api.Config, err = api.environment.Start()
	if err != nil {
		return nil, fmt.Errorf("start the API servers: %w", err)
	}
	api.Client, err = client.New(api.Config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	err = api.Apply(ctx, identityReaders()...)
	if err != nil {
		return nil, err
	}
	api.Kubeconfig, err = api.writeFile("kubeconfig", api.environment.KubeConfig)
	return api, err
}

// Close stops the programs and removes their files.
func (a *APIServer) Close() error {
	return errors.Join(a.Stop(), os.RemoveAll(a.dir))
}

// Stop ends it, and leaves the files that its monitoring still needs.
func (a *APIServer) Stop() error { return a.environment.Stop() }

// Identity is a service account's way to the API server.
type Identity struct {
	Client     client.Client
	Config     *rest.Config
	Kubeconfig string
}

// ServiceAccount creates the account if it is missing, and gets it a token. It grants nothing.
func (a *APIServer) ServiceAccount(ctx context.Context, namespace, name string) (Identity, error) {
	if err := a.CreateNamespace(ctx, namespace); err != nil {
		return Identity{}, err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	if err := a.Client.Create(ctx, account); client.IgnoreAlreadyExists(err) != nil {
		return Identity{}, err
	}
	var request authenticationv1.TokenRequest
	if err := a.Client.SubResource("token").Create(ctx, account, &request); err != nil {
		return Identity{}, fmt.Errorf("request a token for %s/%s: %w", namespace, name, err)
	}

	identity := Identity{Config: rest.AnonymousClientConfig(a.Config)}
	identity.Config.BearerToken = request.Status.Token
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: a.Config.Host, CertificateAuthorityData: a.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: request.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	})
	if err != nil {
		return Identity{}, err
	}
	identity.Kubeconfig, err = a.writeFile("kubeconfig", kubeconfig)
	if err != nil {
		return Identity{}, err
	}
	identity.Client, err = client.New(identity.Config, client.Options{Scheme: a.Client.Scheme()})
	return identity, err
}

// CreateNamespace creates a namespace unless it exists.
func (a *APIServer) CreateNamespace(ctx context.Context, name string) error {
	return client.IgnoreAlreadyExists(a.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

func (a *APIServer) writeFile(prefix string, content []byte) (string, error) {
	file, err := os.CreateTemp(a.dir, prefix+"-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}
