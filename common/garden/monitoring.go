package garden

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
)

// The endings of the two objects that Gardener keeps beside each Shoot.
const (
	MonitoringSuffix = ".monitoring"
	CASuffix         = ".ca-cluster"
)

const (
	urlAnnotation = "prometheus-url"
	caKey         = "ca.crt"
)

// ErrNoMonitoring means that the monitoring secret is absent or incomplete.
var ErrNoMonitoring = errors.New("no monitoring")

// Monitoring is how to reach a shoot's Prometheus. Project members can edit it, so trust none of it.
type Monitoring struct {
	URL, Username, Password string
}

// Monitoring reads the Shoot's monitoring secret.
func (c *Client) Monitoring(ctx context.Context, shoot Shoot) (Monitoring, error) {
	name := shoot.Name + MonitoringSuffix
	var secret corev1.Secret
	err := c.get(ctx, "secret", shoot.Namespace, name, &secret)
	if apierrors.IsNotFound(err) {
		return Monitoring{}, fmt.Errorf("%w: secret %s/%s does not exist", ErrNoMonitoring, shoot.Namespace, name)
	}
	if err != nil {
		return Monitoring{}, err
	}

	found := Monitoring{
		URL:      strings.TrimSpace(secret.Annotations[urlAnnotation]),
		Username: string(secret.Data["username"]),
		Password: string(secret.Data["password"]),
	}
	if found.URL == "" {
		return Monitoring{}, fmt.Errorf("%w: secret %s/%s has no %s annotation", ErrNoMonitoring, shoot.Namespace, name, urlAnnotation)
	}
	if found.Username == "" || found.Password == "" {
		return Monitoring{}, fmt.Errorf("%w: secret %s/%s lacks a username or password", ErrNoMonitoring, shoot.Namespace, name)
	}
	return found, nil
}

// CA reads the Shoot's CA bundle as PEM. A Shoot without one gives nil and no
// error, because its ingress may use the seed's wildcard certificate.
func (c *Client) CA(ctx context.Context, shoot Shoot) ([]byte, error) {
	name := shoot.Name + CASuffix
	var configMap corev1.ConfigMap
	err := c.get(ctx, "configmap", shoot.Namespace, name, &configMap)
	if !apierrors.IsNotFound(err) {
		return []byte(configMap.Data[caKey]), err
	}

	// Older gardens have only this deprecated Secret, which a grant may rightly leave out.
	var secret corev1.Secret
	err = c.get(ctx, "secret", shoot.Namespace, name, &secret)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	return secret.Data[caKey], err
}

func (c *Client) get(ctx context.Context, kind, namespace, name string, into runtime.Object) error {
	if err := c.core.Get().Namespace(namespace).Resource(kind + "s").Name(name).Do(ctx).Into(into); err != nil {
		return fmt.Errorf("read %s %s/%s: %w", kind, namespace, name, err)
	}
	return nil
}
