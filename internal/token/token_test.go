package token_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/token"
)

const secret = "a secret for tests"

func TestAValidTokenNamesItsBearer(t *testing.T) {
	want := token.Identity{Subject: uuid.New(), Expires: time.Unix(time.Now().Unix()+3600, 0), OrganizationIDs: []uuid.UUID{uuid.New()}}
	signed := tokens.Mint(secret, token.Tenant, want)
	for _, header := range []http.Header{
		{"Authorization": {"Bearer " + signed}},
		{"Authorization": {"bearer  " + signed}},
		{"Cookie": {"theme=dark; fundament_auth=" + signed}},
		{"Cookie": {"fundament_auth=" + signed}, "Authorization": {"Basic cHJveHk6cHJveHk="}},
	} {
		got, err := token.NewVerifier(token.Tenant, secret).FromHeader(header)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestEveryOtherTokenIsRefusedWithItsReason(t *testing.T) {
	for _, kind := range []token.Kind{token.Staff, token.Tenant} {
		for _, bad := range tokens.Invalid(secret, kind) {
			_, err := token.NewVerifier(kind, secret).Verify(bad.Token)
			require.ErrorContains(t, err, bad.Reason, bad.Name)
		}
	}
}

func TestWhereATokenIsLookedFor(t *testing.T) {
	staff, good := token.NewVerifier(token.Staff, secret), tokens.Staff(secret)
	_, err := staff.FromHeader(http.Header{"Cookie": {"fundament_auth=" + good}})
	require.ErrorIs(t, err, token.ErrMissing)
	_, err = staff.FromHeader(http.Header{"Authorization": {"Bearer nonsense"}, "Cookie": {"dcim_auth=" + good}})
	require.ErrorContains(t, err, "malformed", "a bad bearer token must not fall back on the cookie")
}
