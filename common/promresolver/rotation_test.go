package promresolver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

func TestThePreviousPasswordLastsThroughARotation(t *testing.T) {
	t.Parallel()
	shoot := newShoot()
	l := landscape.New(t, shoot)
	resolver := l.Resolver(t, promresolver.Options{})
	requests := func() int64 {
		before := shoot.Queries()
		require.NoError(t, query(t.Context(), resolver, shoot))
		return shoot.Queries() - before
	}
	requests()

	// A new CA makes the resolver read the secret, which by then has a password that the ingress does not know.
	l.BeginRotation(shoot)
	require.NoError(t, l.RotateCA(shoot))
	assert.Equal(t, []int64{2, 2}, []int64{requests(), requests()})
	assert.EqualValues(t, 4, l.Garden.Reads(), "the fallback needs no further read")

	l.FinishRotation(shoot)
	assert.EqualValues(t, 1, requests())
}
