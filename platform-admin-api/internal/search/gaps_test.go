package search

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnknownFactsAreThoseThatTheSearchNeeds(t *testing.T) {
	for typed, want := range map[string]string{
		"prod version:<1.34":                        "nodes",
		"kubelet:<1.34 image:gardenlinux":           "nodes",
		"version:=1.34.1 -alert:KubeletTooManyPods": "alerts",
		"is:oversized expires:<30d":                 "forced upgrades or peaks",
		"kubelet:unknown status:running":            "",
	} {
		query, err := Parse(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, query.Unseen(OfFacts, true).Names, typed)
	}
}

func TestAGapMattersOnlyBesideItsOwnAlternative(t *testing.T) {
	for typed, want := range map[string]string{
		"prod (kubelet:1.32 OR kubelet:1.33)":              "prod kubelet:unknown",
		"org:a kubelet:1.32 OR org:b":                      "org:a kubelet:unknown",
		"org:a kubelet:1.32 OR org:b kubelet:1.33 OR prod": "(org:a OR org:b) kubelet:unknown",
		"(org:a OR org:b) -(kubelet:1.32 prod)":            "(org:a OR org:b) kubelet:unknown",
	} {
		query, err := Parse(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, []GapSearch{{Name: "nodes", Query: want}}, query.Unseen(OfFacts, true).Searches, typed)
	}
}

func TestEachFieldHasHelpWhoseExampleIsASearchByIt(t *testing.T) {
	for _, f := range fields {
		query, err := Parse(f.Example)
		require.NoError(t, err, f.name)
		require.NotEmpty(t, query.parts, f.name)
		assert.Equal(t, f.name, query.parts[0].term.field)
		assert.NotEmpty(t, f.Text, f.name)
	}
}
