package fleet_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestTheManualHasEachKind(t *testing.T) {
	runbook, err := os.ReadFile("../../docs/runbook.md")
	require.NoError(t, err)
	for _, kind := range fleet.FailureKinds() {
		retriedEarly := map[bool]string{true: "no", false: "yes"}[kind.Permanent()]
		assert.Regexp(t, "(?m)^\\| `"+string(kind)+"` \\|.*\\| "+retriedEarly+" \\|$", string(runbook))
	}
	fundament, err := os.ReadFile("../../docs/fundament.md")
	require.NoError(t, err)
	for _, kind := range fleet.DriftKinds() {
		assert.Contains(t, string(fundament), "`"+strings.ToUpper(string(kind))+"`")
	}
}

func TestWhatANewerReleaseWroteIsShownAsItIs(t *testing.T) {
	want := fleet.Explanation{Name: "new"}
	assert.Equal(t, []fleet.Explanation{want, want}, []fleet.Explanation{fleet.DriftKind("new").Explain(), fleet.PodSource("new").Explain()})
	assert.Equal(t, "new", fleet.FailureKind("new").Name())
}

func TestAdviceNamesASeedThatHasOnlyLogging(t *testing.T) {
	for _, kind := range []fleet.FailureKind{fleet.FailureUnreachable, fleet.FailureTLS, fleet.FailureBadResponse} {
		assert.Contains(t, kind.Advice(false), "only logging")
		assert.NotContains(t, kind.Advice(true), "only logging", "a central store has no such ingress")
	}
}
