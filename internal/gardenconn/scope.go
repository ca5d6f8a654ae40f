package gardenconn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Access is the way to the garden. Embed it.
type Access struct {
	Kubeconfig string        `env:"GARDENER_KUBECONFIG" help:"the garden's kubeconfig file; when unset, KUBECONFIG, ~/.kube/config or the pod's service account"`
	Context    string        `env:"GARDENER_CONTEXT" help:"the context in that kubeconfig; its current one when unset"`
	Namespaces settings.List `env:"GARDEN_NAMESPACES" help:"comma-separated garden namespaces: the only ones to read (source gardener), or more that are ours (source fundament)"`
}

// Settings say which garden is ours, and which part of it. Embed it.
type Settings struct {
	fleetsource.Setting
	Access
	Projects Selector `env:"GARDEN_PROJECT_SELECTOR" help:"a label selector for Projects, such as team=data,stage!=test; all when unset (source gardener only)"`
}

// Validate refuses a selector that would be ignored.
func (s Settings) Validate() error {
	if s.Source != fleet.Gardener && s.Projects.parsed != nil {
		return errors.New("GARDEN_PROJECT_SELECTOR is set, but applies only with FLEET_SOURCE=gardener")
	}
	return nil
}

// Scope writes our part of the garden as its settings, in the same way for all who have that part.
func (s Settings) Scope() string {
	text := fmt.Sprintf("GARDEN_NAMESPACES=%q", strings.Join(slices.Compact(slices.Sorted(slices.Values(s.Namespaces))), ","))
	if selector := s.Projects.parsed; selector != nil && !selector.Empty() {
		text += fmt.Sprintf(" GARDEN_PROJECT_SELECTOR=%q", selector.String())
	}
	return text
}

// Selector is a label selector, as kubectl takes it.
type Selector struct{ parsed labels.Selector }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Selector) UnmarshalText(text []byte) (err error) {
	s.parsed, err = labels.Parse(string(text))
	return err
}
