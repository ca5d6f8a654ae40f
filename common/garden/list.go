package garden

import (
	"context"
	"fmt"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// pageSize keeps the whole Shoots in memory few: each is tens of kilobytes.
const pageSize = 250

// list is a ShootList or a ProjectList.
type list interface {
	runtime.Object
	metav1.ListInterface
}

func newShootList() list   { return &gardener.ShootList{} }
func newProjectList() list { return &gardener.ProjectList{} }

// ListShoots returns the Shoots in all namespaces that match a label selector
// ("" for all). It returns every page or an error, never part of the list.
func (c *Client) ListShoots(ctx context.Context, selector string) ([]Shoot, error) {
	var shoots []Shoot
	_, err := c.listAll(ctx, "shoots", selector, newShootList, func(item runtime.Object) {
		shoots = append(shoots, newShoot(item.(*gardener.Shoot)))
	})
	if err != nil {
		return nil, err
	}
	return shoots, nil
}

// listAll visits each item of the current state, page by page, and returns the version to watch from.
func (c *Client) listAll(ctx context.Context, resource, selector string, newList func() list, visit func(runtime.Object)) (string, error) {
	for options := (metav1.ListOptions{LabelSelector: selector, Limit: pageSize}); ; {
		page := newList()
		err := c.gardener.Get().Resource(resource).VersionedParams(&options, c.parameters).Timeout(requestTimeout).Do(ctx).Into(page)
		if err == nil {
			err = meta.EachListItem(page, func(item runtime.Object) error {
				visit(item)
				return nil
			})
		}
		if err != nil {
			return "", fmt.Errorf("list %s: %w", resource, err)
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}
