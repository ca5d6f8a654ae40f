package search

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
)

// TagsAt is the condition for the row of cluster_tags, aliased t, that holds at a time. The zero time is now.
func TagsAt(at time.Time) string {
	if at.IsZero() {
		return "t.ended IS NULL"
	}
	moment := "'" + at.UTC().Format(time.RFC3339) + "'"
	return "t.began <= " + moment + " AND (t.ended IS NULL OR t.ended > " + moment + ")"
}

func (t term) ofTags(matches string) string {
	var at time.Time
	if t.past != nil && t.past.OfMonth {
		at = t.past.Start
	}
	return "(c.id IN (SELECT t.cluster_id FROM fleetview.cluster_tags t WHERE " + TagsAt(at) + " AND " + matches + ")) IS TRUE"
}

// AsksForTags reports whether one of its terms does.
func (q Query) AsksForTags() bool {
	return slices.ContainsFunc(q.root().terms(), func(t *term) bool {
		f, _ := fieldNamed(t.field)
		return f.tagged
	})
}

func tagValue(name string) string { return "(t.tags ->> '" + name + "')" }

// tag is the field for a text in fleet.Tags, whose JSON key is the name. plural names its values.
func tag(name, plural string, help Help) field {
	value := tagValue(name)
	unknown := func(t term) string { return "NOT " + t.ofTags(value+" IS NOT NULL") }
	return field{
		name:    name,
		Help:    help,
		lasting: true,
		tagged:  true,
		match: func(t term, p *Params) (string, error) {
			if t.is(Unknown) {
				return unknown(t), nil
			}
			return t.ofTags(equal(value, t, p)), nil
		},
		known: distinct(value, "cluster_tags t"),
		gaps: func(t term) []gap {
			return unlessAskedFor(gap{name: plural, clusters: unknown(t), term: name + ":" + Unknown})(t)
		},
	}
}

// label ignores letter case, as every field does, unless a part of it is in quotes.
func label(t term, p *Params) (string, error) {
	same := func(column, typed string, prefix bool) string {
		wanted := p.Add(typed) + "::text"
		if t.value == t.unquoted {
			column = "lower(" + column + ")"
			wanted = "lower(" + wanted + ")"
		}
		if prefix {
			return "starts_with(" + column + ", " + wanted + ")"
		}
		return column + " = " + wanted
	}
	key, value, hasValue := strings.Cut(t.value, "=")
	matches := same("key", key, t.prefix && !hasValue)
	if hasValue {
		matches += " AND " + same("value", value, t.prefix)
	}
	var err error
	if strings.HasSuffix(t.text, "=") {
		err = fmt.Errorf("%s needs a value, with no space before it; for an empty one, write label:%s", t.text, quote(t.value))
	}
	if strings.Contains(value, "=") || ((hasValue || !t.prefix) && checkLabelKey(key) != nil) {
		err = fmt.Errorf("label: takes KEY or KEY=VALUE, and not %q; for a label that differs, write -label:KEY=VALUE", t.value)
	}
	return t.ofTags("EXISTS (SELECT FROM jsonb_each_text(t.tags -> 'labels') WHERE " + matches + ")"), err
}

func checkLabelKey(key string) error {
	if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
		return fmt.Errorf("%.80q is no label's key", key)
	}
	return nil
}

const knownLabels = "SELECT DISTINCT unnest(ARRAY[key, key || '=' || value]) FROM fleetview.cluster_tags, jsonb_each_text(tags -> 'labels') LIMIT 100000"

// labelGaps has the clusters that may have the label, among those that we lack.
func labelGaps(t term) []gap {
	return []gap{{name: "labels", clusters: "NOT " + t.ofTags("t.tags -> 'labels_incomplete' IS NULL")}}
}
