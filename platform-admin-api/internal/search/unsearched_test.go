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
		assert.Equal(t, want, query.UnknownFacts(), typed)
	}
}
