package garden

import (
	"context"
	"fmt"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

const (
	// pageSize keeps the whole Shoots in memory few: each is tens of kilobytes.
	pageSize    = 250
	pingTimeout = 10 * time.Second
)

// list is a ShootList, or one of another resource.
type list interface {
	runtime.Object
	metav1.ListInterface
}

// kind is one of Gardener's resources.
type kind struct {
	name      string
	newObject func() runtime.Object
	newList   func() list
}

var (
	shootKind             = kindOf[shootObject]("shoots")
	projectKind           = kindOf[projectObject]("projects")
	seedKind              = kindOf[seedObject]("seeds")
	profileKind           = kindOf[gardener.CloudProfile]("cloudprofiles")
	namespacedProfileKind = kindOf[gardener.NamespacedCloudProfile]("namespacedcloudprofiles")
)

func kindOf[Item any, Object interface {
	*Item
	runtime.Object
}](name string) kind {
	return kind{
		name:      name,
		newObject: func() runtime.Object { return Object(new(Item)) },
		newList:   func() list { return &objectList[Item]{} },
	}
}

// ListShoots returns the Shoots in all namespaces, or in those of the client's Scope, that match a label selector ("" for all).
func (c *Client) ListShoots(ctx context.Context, selector string) ([]Shoot, error) {
	return Shoots(c, func(shoot Shoot, _ *gardener.Shoot) Shoot { return shoot }).Matching(selector).List(ctx)
}

// Ping asks for a single Shoot. It fails if the garden is silent or we have lost
// our rights, both of which an open watch would take minutes to show.
func (c *Client) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	_, err := c.page(ctx, shootKind, c.shootNamespaces()[0], metav1.ListOptions{Limit: 1})
	return err
}

// listAll visits each item of the current state, page by page, and returns the version to watch from.
func (c *Client) listAll(ctx context.Context, of kind, namespace, selector string, visit func(runtime.Object)) (string, error) {
	for options := (metav1.ListOptions{LabelSelector: selector, Limit: pageSize}); ; {
		page, err := c.page(ctx, of, namespace, options)
		if err == nil {
			err = meta.EachListItem(page, func(item runtime.Object) error {
				visit(item)
				return nil
			})
		}
		if err != nil {
			return "", err
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}

func (c *Client) page(ctx context.Context, of kind, namespace string, options metav1.ListOptions) (list, error) {
	page := of.newList()
	result := c.request(of, namespace, options).Timeout(requestTimeout).Do(ctx)
	return page, c.failed("list", of, namespace, decodePage(result, page))
}

func (c *Client) request(of kind, namespace string, options metav1.ListOptions) *rest.Request {
	return c.gardener.Get().NamespaceIfScoped(namespace, namespace != metav1.NamespaceAll).Resource(of.name).VersionedParams(&options, c.parameters)
}

// refusedAdvice is needed because the garden tells a member no more of a deleted project than of a stranger's.
const refusedAdvice = "if that project is gone or no longer yours, take it out of GARDEN_NAMESPACES"

// failed says which list or watch failed, if it did.
func (c *Client) failed(verb string, of kind, namespace string, err error) error {
	switch {
	case err == nil:
		return nil
	case of.name != shootKind.name && of.name != projectKind.name:
	case namespace != metav1.NamespaceAll && apierrors.IsForbidden(err):
		return fmt.Errorf("%s %s in %s (%s): %w", verb, of.name, namespace, refusedAdvice, err)
	case namespace != metav1.NamespaceAll:
		return fmt.Errorf("%s %s in %s: %w", verb, of.name, namespace, err)
	case c.scope != nil && apierrors.IsForbidden(err):
		return fmt.Errorf("%s %s (with a project member's rights, name your projects' namespaces in GARDEN_NAMESPACES): %w", verb, of.name, err)
	}
	return fmt.Errorf("%s %s: %w", verb, of.name, err)
}
