package garden

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Scope is a part of a plain Gardener. The zero value is all of it.
type Scope struct {
	// Projects selects Projects by their labels; all of them if nil.
	Projects labels.Selector
	// Namespaces, if there are any, are the only ones that are read. A project
	// member's rights are then enough: nothing is listed or watched cluster-wide.
	Namespaces []string
}

// Within returns a client that follows the Projects in a scope, and Shoots whatever their labels.
func (c *Client) Within(scope Scope) (*Client, error) {
	if err := CheckNamespaces(scope.Namespaces); err != nil {
		return nil, err
	}
	scope.Namespaces = slices.Compact(slices.Sorted(slices.Values(scope.Namespaces)))
	if scope.Projects == nil {
		scope.Projects = labels.Everything()
	}
	scoped := *c
	scoped.scope = &scope
	return &scoped, nil
}

// Scope returns what was given to Within, and the zero value for any other client.
func (c *Client) Scope() Scope {
	if c.scope == nil {
		return Scope{}
	}
	return Scope{Projects: c.scope.Projects, Namespaces: slices.Clone(c.scope.Namespaces)}
}

// SeesAllShoots reports whether neither a label nor a list of namespaces narrows Shoots(c).
func (c *Client) SeesAllShoots() bool { return c.scope != nil && len(c.scope.Namespaces) == 0 }

// CheckNamespaces refuses a name that no namespace can have.
func CheckNamespaces(names []string) error {
	for _, name := range names {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q is not the name of a namespace, such as garden-acme", name)
		}
	}
	return nil
}

// shootNamespaces returns where Shoots are listed and watched.
func (c *Client) shootNamespaces() []string {
	if c.scope == nil || len(c.scope.Namespaces) == 0 {
		return everywhere
	}
	return c.scope.Namespaces
}
