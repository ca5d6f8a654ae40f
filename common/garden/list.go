package garden

import (
	"context"
	"fmt"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// pageSize keeps the whole Shoots in memory few: each is tens of kilobytes.
const pageSize = 250

// ListShoots returns the Shoots in all namespaces that match a label selector
// ("" for all). It returns every page or an error, never part of the list.
func (c *Client) ListShoots(ctx context.Context, selector string) ([]Shoot, error) {
	var shoots []Shoot
	for options := (metav1.ListOptions{LabelSelector: selector}); ; {
		var page gardener.ShootList
		if err := c.listPage(ctx, "shoots", options, &page); err != nil {
			return nil, err
		}
		for i := range page.Items {
			shoots = append(shoots, newShoot(&page.Items[i]))
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return shoots, nil
		}
	}
}

// listPage reads the current state. It drops the caller's resourceVersion,
// because an API server may ignore the page size when it answers from its cache.
func (c *Client) listPage(ctx context.Context, resource string, options metav1.ListOptions, into runtime.Object) error {
	options.Limit, options.ResourceVersion, options.ResourceVersionMatch = pageSize, "", ""
	err := c.gardener.Get().Resource(resource).VersionedParams(&options, c.parameters).Timeout(requestTimeout).Do(ctx).Into(into)
	if err != nil {
		return fmt.Errorf("list %s: %w", resource, err)
	}
	return nil
}
