package garden

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// A newer Gardener may change the type of a field. With Gardener's own types, client-go would
// then fail the whole list, and not say for which object. The types in this file take their place.

// asKubernetes reads JSON as encoding/json does, but in one pass, which stops at the first error.
var asKubernetes = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// newScheme has what client-go decodes. Lists and watches are decoded here.
func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(gardener.SchemeGroupVersion.WithKind("Project"), &projectObject{})
	metav1.AddToGroupVersion(scheme, gardener.SchemeGroupVersion)
	return scheme, corev1.AddToScheme(scheme)
}

// decodePage stands in for result.Into, which scans the page four times before it decodes an item.
func decodePage(result rest.Result, page list) error {
	body, _ := result.Raw() // Error has the server's own message too
	if err := result.Error(); err != nil {
		return err
	}
	if err := json.Unmarshal(body, page, asKubernetes); err != nil {
		return fmt.Errorf("the answer is no list in JSON: %w", err)
	}
	if kind := page.GetObjectKind().GroupVersionKind().Kind; kind != "" && !strings.HasSuffix(kind, "List") {
		return fmt.Errorf("the answer is no list: its kind is %.100q", kind)
	}
	return nil
}

type objectList[Item any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Item `json:"items"`
}

// Nothing changes these objects once they are decoded, so their copies may share what they point to.

func (l *objectList[Item]) DeepCopyObject() runtime.Object { return new(*l) }
func (s *shootObject) DeepCopyObject() runtime.Object      { return new(*s) }
func (p *projectObject) DeepCopyObject() runtime.Object    { return new(*p) }
func (s *seedObject) DeepCopyObject() runtime.Object       { return new(*s) }

type shootObject struct {
	gardener.Shoot
	undecodable string
}

func (s *shootObject) UnmarshalJSON(data []byte) error {
	lost, err := decodeLeniently(data, &s.Shoot)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the Shoot %s/%s cannot be decoded: %w", s.Namespace, s.Name, err)
	// Without these, we would take it for deleted.
	if s.UID == "" || s.Name == "" || s.Namespace == "" || slices.Contains(lost, "metadata.labels") {
		return err
	}
	s.undecodable = text.Line(err.Error(), 500)
	return nil
}

type projectObject struct{ gardener.Project }

// UnmarshalJSON fails only for a field that we read.
func (p *projectObject) UnmarshalJSON(data []byte) error {
	lost, err := decodeLeniently(data, &p.Project)
	needed := func(field string) bool { return strings.HasPrefix(field, "metadata.") || field == "spec.namespace" }
	if err != nil && (len(lost) == 0 || slices.ContainsFunc(lost, needed)) {
		return fmt.Errorf("the Project %s cannot be decoded: %w", p.Name, err)
	}
	return nil
}

type seedObject struct{ gardener.Seed }

// UnmarshalJSON fails only for a field that we read.
func (s *seedObject) UnmarshalJSON(data []byte) error {
	lost, err := decodeLeniently(data, &s.Seed)
	needed := func(field string) bool {
		return strings.HasPrefix(field, "metadata.") || slices.Contains([]string{"spec.ingress", "spec.provider", "status.conditions"}, field)
	}
	if err != nil && (len(lost) == 0 || slices.ContainsFunc(lost, needed)) {
		return fmt.Errorf("the Seed %s cannot be decoded: %w", s.Name, err)
	}
	return nil
}

// decodeLeniently decodes all that it can of an object, and names the fields that it cannot, such as spec.region.
func decodeLeniently[Object gardener.Shoot | gardener.Project | gardener.Seed](data []byte, into *Object) (lost []string, err error) {
	err = json.Unmarshal(data, into, asKubernetes)
	if err == nil {
		return nil, nil
	}
	var sections struct{ Metadata, Spec, Status map[string]jsontext.Value }
	if jsonv1.Unmarshal(data, &sections) != nil {
		return nil, err
	}
	var causes []error
	for i, fields := range []map[string]jsontext.Value{sections.Metadata, sections.Spec, sections.Status} {
		section := []string{"metadata", "spec", "status"}[i]
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			alone, _ := jsonv1.Marshal(map[string]map[string]jsontext.Value{section: {name: fields[name]}}) // it was JSON a moment ago
			if cause := jsonv1.Unmarshal(alone, into); cause != nil {
				lost = append(lost, section+"."+name)
				causes = append(causes, fmt.Errorf("%s.%s: %w", section, name, cause))
			}
		}
	}
	return lost, cmp.Or(errors.Join(causes...), err)
}
