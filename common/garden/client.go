// Package garden is the resolver's way to Gardener's API. It lists and
// watches objects, reads monitoring secrets and CAs, and never writes.
package garden

import (
	"fmt"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
)

// The labels that Fundament puts on Shoots and Projects.
const (
	ClusterIDLabel      = "fundament.io/cluster-id"
	OrganizationIDLabel = "fundament.io/organization-id"
)

const (
	// At client-go's default of 5 a second, the first round of 5,000 shoots would take 33 minutes.
	requestsPerSecond = 250
	requestBurst      = 500
	// requestTimeout bounds one page of a list, and the start of a watch.
	requestTimeout = 30 * time.Second
)

// Client reads one garden. It is safe for concurrent use. It follows the Shoots
// and Projects that carry Fundament's labels, unless it comes from Within.
type Client struct {
	gardener, core *rest.RESTClient
	parameters     runtime.ParameterCodec
	// scope is nil for Fundament's labelled Shoots and Projects.
	scope *Scope
}

// NewClient builds a client. It makes no request.
func NewClient(config *rest.Config) (*Client, error) {
	scheme, err := newScheme()
	if err != nil {
		return nil, err
	}

	shared := rest.CopyConfig(config)
	// JSON, which every stand-in for a garden speaks too.
	shared.ContentType = runtime.ContentTypeJSON
	shared.AcceptContentTypes = runtime.ContentTypeJSON
	shared.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	shared.UserAgent = "fleetview"
	if shared.QPS == 0 && shared.RateLimiter == nil {
		shared.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(requestsPerSecond, requestBurst)
	}
	httpClient, err := rest.HTTPClientFor(shared)
	if err != nil {
		return nil, fmt.Errorf("set up the garden client: %w", err)
	}
	forGroup := func(path string, version schema.GroupVersion) (*rest.RESTClient, error) {
		group := rest.CopyConfig(shared)
		group.APIPath = path
		group.GroupVersion = &version
		return rest.RESTClientForConfigAndClient(group, httpClient)
	}

	client := &Client{parameters: runtime.NewParameterCodec(scheme)}
	client.gardener, err = forGroup("/apis", gardener.SchemeGroupVersion)
	if err == nil {
		client.core, err = forGroup("/api", corev1.SchemeGroupVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("set up the garden client: %w", err)
	}
	return client, nil
}
