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

func TestEachFieldHasHelpWhoseExampleIsASearchByIt(t *testing.T) {
	for _, f := range fields {
		query, err := Parse(f.Example)
		require.NoError(t, err, f.name)
		require.NotEmpty(t, query.terms, f.name)
		assert.Equal(t, f.name, query.terms[0].field)
		assert.NotEmpty(t, f.Text, f.name)
	}
}
