package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// MaxLabels is how many a cluster keeps.
const MaxLabels = 64

// LabelSet is the labels of a Shoot, a Project or a cluster.
type LabelSet struct {
	Labels map[string]string `json:"labels,omitempty"`
	// LabelsIncomplete means that there are more than MaxLabels, or that the Project's are unknown.
	LabelsIncomplete bool `json:"labels_incomplete,omitzero"`
}

// BoundLabels keeps people's labels before Gardener's own. It may return the map that it is given.
func BoundLabels(all map[string]string) LabelSet { return LabelSet{Labels: all}.over(LabelSet{}) }

// over adds the labels of the other that these lack, as far as there is room.
func (l LabelSet) over(other LabelSet) LabelSet {
	merged := LabelSet{Labels: l.Labels, LabelsIncomplete: l.LabelsIncomplete || other.LabelsIncomplete}
	if len(other.Labels) == 0 && len(l.Labels) <= MaxLabels {
		return merged
	}
	merged.Labels = make(map[string]string, len(l.Labels)+len(other.Labels))
	maps.Copy(merged.Labels, other.Labels)
	maps.Copy(merged.Labels, l.Labels)
	if len(merged.Labels) <= MaxLabels {
		return merged
	}
	rank := func(key string) int {
		if IsGardenersLabel(key) {
			return 2
		}
		if _, own := l.Labels[key]; own {
			return 0
		}
		return 1
	}
	keys := slices.SortedFunc(maps.Keys(merged.Labels), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	for _, key := range keys[MaxLabels:] {
		delete(merged.Labels, key)
	}
	merged.Labels = maps.Collect(maps.All(merged.Labels)) // a map never shrinks
	merged.LabelsIncomplete = true
	return merged
}

// IsGardenersLabel reports whether a key is in Gardener's own domain.
func IsGardenersLabel(key string) bool { return strings.Contains(key, "gardener.cloud/") }

// ProjectFacts is what we read of a Shoot's Project.
type ProjectFacts struct {
	LabelSet
	// Contact is its owner.
	Contact    string `json:"contact,omitzero"`
	CostObject string `json:"cost_object,omitzero"`
	// Deletion is when Gardener will delete it for being stale, or zero.
	Deletion time.Time `json:"deletion,omitzero"`
}

// Tags is what clusters are found, grouped and billed by. They outlast the Shoot, and are stored as JSON, whose keys SQL names.
type Tags struct {
	Provider string `json:"provider,omitzero"`
	// Purpose is evaluation, testing, development, production or infrastructure.
	Purpose string `json:"purpose,omitzero"`
	LabelSet
	Contact    string `json:"contact,omitzero"`
	CostObject string `json:"cost_object,omitzero"`
}

// Tags has the Shoot's labels over its Project's.
func (s Shoot) Tags() Tags {
	project := *cmp.Or(s.Project, s.LastProject, &ProjectFacts{LabelSet: LabelSet{LabelsIncomplete: true}})
	return Tags{
		Provider:   s.Provider,
		Purpose:    s.Purpose,
		LabelSet:   s.over(project.LabelSet),
		Contact:    project.Contact,
		CostObject: project.CostObject,
	}
}

// Pairs returns each label as key=value, by key.
func (l LabelSet) Pairs() []string {
	pairs := slices.Sorted(maps.Keys(l.Labels))
	for i, key := range pairs {
		pairs[i] += "=" + l.Labels[key]
	}
	return pairs
}
