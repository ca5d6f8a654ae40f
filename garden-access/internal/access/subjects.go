package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Subjects are the service accounts that get access, sorted and without repeats.
type Subjects []rbacv1.Subject

// UnmarshalText reads a comma-separated list of namespace/name.
func (s *Subjects) UnmarshalText(text []byte) error {
	var items settings.List
	if err := items.UnmarshalText(text); err != nil {
		return err
	}
	if len(items) == 0 {
		return errors.New("the list is empty")
	}
	slices.Sort(items)
	*s = nil
	for _, item := range slices.Compact(items) {
		namespace, name, _ := strings.Cut(item, "/")
		if len(validation.IsDNS1123Label(namespace)) > 0 || len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("%q is not a service account such as fleetview/fleetview-collector", item)
		}
		*s = append(*s, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name})
	}
	return nil
}
