package signin

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	provider "github.com/fleetview-dev/fleetview/dev/issuer"
)

func TestKeysOutliveAnOutageButNotTheirWithdrawal(t *testing.T) {
	remote := provider.Start(t)
	env := remote.Env("", nil)
	i := &issuer{
		settings: Settings{IssuerURL: exactURL(env["OIDC_ISSUER_URL"]), ClientID: env["OIDC_CLIENT_ID"]},
		logger:   slog.New(slog.DiscardHandler), client: &http.Client{},
	}
	verifyLater := func(token string) error {
		if known := i.known.Load(); known != nil {
			known.at = known.at.Add(-rediscoverAfter)
		}
		_, err := i.verify(t.Context(), token)
		return err
	}
	old := remote.Token(nil)
	require.NoError(t, verifyLater(old))
	remote.SetDown(true)
	require.NoError(t, verifyLater(old))

	remote.SetKeysDown()
	remote.RotateKey()
	require.NoError(t, verifyLater(old))
	require.NoError(t, verifyLater(old))
	require.ErrorIs(t, verifyLater(remote.Token(nil)), ErrIssuerDown)

	remote.SetDown(false)
	require.ErrorContains(t, verifyLater(old), "no ID token that our issuer has signed")
	require.NoError(t, verifyLater(remote.Token(nil)))
}
