package garden

import (
	"context"
	"strings"
	"time"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const identityTimeout = 3 * time.Second

// Identity returns the garden's name, which never changes. Gardener lets every
// signed-in identity read it. It is "" for a garden that has none, or does not tell.
func (c *Client) Identity(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, identityTimeout)
	defer cancel()
	var found corev1.ConfigMap
	err := c.get(ctx, "configmap", metav1.NamespaceSystem, constants.ClusterIdentity, &found)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return "", nil
	}
	return strings.TrimSpace(found.Data[constants.ClusterIdentity]), err
}
