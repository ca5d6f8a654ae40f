// Package signin decides who is staff: the bearer of one of Fundament's staff tokens, or
// a member of an allowed group at an OpenID Connect issuer. Its errors are meant for the caller.
package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/fleetview-dev/fleetview/internal/token"
)

// Any other error means that the caller is not signed in, and token.ErrMissing that a sign-in may mend that.
var (
	ErrNotStaff   = errors.New("ask an operator for access")
	ErrIssuerDown = errors.New("the sign-in service cannot be reached; try again shortly")
)

// Gate admits staff. It is safe for concurrent use.
type Gate struct {
	// OIDC is nil unless it is configured.
	OIDC *OIDC

	fundament *token.Verifier
}

// New builds a Gate from valid settings. It makes no request, so the issuer may be down.
func New(s Settings, logger *slog.Logger) *Gate {
	gate := &Gate{}
	if s.JWTSecret != "" {
		gate.fundament = token.NewVerifier(token.Staff, string(s.JWTSecret))
		if s.AcceptMissingAudience {
			gate.fundament = gate.fundament.AcceptingMissingAudience()
		}
	}
	if s.IssuerURL != "" {
		gate.OIDC = newOIDC(s, logger)
	}
	return gate
}

// Admit checks a request's bearer token or, if it has none, its cookies. It
// returns a name only for a session, which is the one thing that we can end.
func (g *Gate) Admit(ctx context.Context, header http.Header) (name string, err error) {
	if g.OIDC == nil {
		_, err := g.fundament.FromHeader(header)
		return "", err
	}
	if scheme, bearer, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return "", g.admitBearer(ctx, strings.TrimSpace(bearer))
	}
	if name, found := g.OIDC.sessionIn(header); found {
		return name, nil
	}
	if g.fundament != nil {
		// A bad cookie of Fundament's must not stand in the way of the other sign-in.
		if _, err := g.fundament.FromHeader(header); err == nil {
			return "", nil
		}
	}
	return "", fmt.Errorf("%w: send the issuer's ID token as \"Authorization: Bearer\"", token.ErrMissing)
}

// admitBearer reads the algorithm only to choose a verifier. Each of the two insists on its own.
func (g *Gate) admitBearer(ctx context.Context, bearer string) error {
	unverified, _, err := jwt.NewParser().ParseUnverified(bearer, jwt.MapClaims{})
	if g.fundament != nil && err == nil && unverified.Method == jwt.SigningMethodHS256 {
		_, err = g.fundament.Verify(bearer)
		return err
	}
	idToken, err := g.OIDC.issuer.verify(ctx, bearer)
	if err != nil {
		return err
	}
	// Only a token that we have fetched ourselves is known to be ours without saying so.
	if len(idToken.Audience) > 1 && idToken.client() == "" {
		return errors.New("the token has several audiences, and does not name the client that it was issued to (azp)")
	}
	_, err = idToken.admit(g.OIDC.settings)
	return err
}
