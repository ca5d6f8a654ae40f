package partsecrets

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
)

// cluster has the Secrets of the namespace that we run in. client-go's typed client would link every API group into the collector.
type cluster struct {
	client    *rest.RESTClient
	namespace string
}

func inCluster(namespace string) (cluster, error) {
	config, err := rest.InClusterConfig()
	if err != nil {
		return cluster{}, fmt.Errorf("PART_SECRETS is for the chart's job: %w", err)
	}
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return cluster{}, err
	}
	config.APIPath = "/api"
	config.GroupVersion = &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Timeout = 30 * time.Second
	client, err := rest.RESTClientFor(config)
	return cluster{client, namespace}, err
}

func exists(secret *corev1.Secret) bool { return secret.UID != "" }

// get returns a new Secret of ours if there is none.
func (c cluster) get(ctx context.Context, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	err := c.client.Get().Namespace(c.namespace).Resource("secrets").Name(name).Do(ctx).Into(secret)
	if apierrors.IsNotFound(err) {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{ownerLabel: owner}}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the Secret %s (with migration.secrets=false, you write each part's yourself): %w", name, err)
	}
	return secret, nil
}

func (c cluster) put(ctx context.Context, secret *corev1.Secret) error {
	request := c.client.Post()
	if exists(secret) {
		request = c.client.Put().Name(secret.Name)
	}
	if err := request.Namespace(c.namespace).Resource("secrets").Body(secret).Do(ctx).Error(); err != nil {
		return fmt.Errorf("write the Secret %s: %w", secret.Name, err)
	}
	return nil
}
