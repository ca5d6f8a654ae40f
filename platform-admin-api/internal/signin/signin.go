// Package signin decides who is staff: the bearer of one of Fundament's staff tokens or of a machine's
// token, or a member of an allowed group at an OpenID Connect issuer. Its errors are meant for the caller.
package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/fleetview-dev/fleetview/internal/machinetoken"
	"github.com/fleetview-dev/fleetview/internal/text"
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
	machines  machinetoken.Store
	logger    *slog.Logger
}

// Caller is who has been admitted.
type Caller struct {
	Name string
	// By is one of the constants below.
	By string
}

// The ways in, as the log names them. A session is the one that we can end.
const (
	BySession      = "session"
	ByIDToken      = "id_token"
	ByStaffToken   = "staff_token"
	ByMachineToken = "machine_token"
)

// New builds a Gate from valid settings. It makes no request, so the issuer may be down.
func New(s Settings, machines machinetoken.Store, logger *slog.Logger) *Gate {
	gate := &Gate{machines: machines, logger: logger}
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

// Admit checks a request's bearer token or, if it has none, its cookies.
func (g *Gate) Admit(ctx context.Context, header http.Header) (Caller, error) {
	scheme, bearer, _ := strings.Cut(header.Get("Authorization"), " ")
	bearer = strings.TrimSpace(bearer)
	hasBearer := strings.EqualFold(scheme, "Bearer")
	switch {
	case hasBearer && strings.HasPrefix(bearer, machinetoken.Prefix):
		return g.admitMachine(ctx, bearer)
	case g.OIDC == nil:
		return staffCaller(g.fundament.FromHeader(header))
	case hasBearer:
		return g.admitBearer(ctx, bearer)
	}
	if name, found := g.OIDC.sessionIn(header); found {
		return Caller{Name: name, By: BySession}, nil
	}
	if g.fundament != nil {
		// A bad cookie of Fundament's must not stand in the way of the other sign-in.
		if caller, err := staffCaller(g.fundament.FromHeader(header)); err == nil {
			return caller, nil
		}
	}
	return Caller{}, fmt.Errorf("%w: send a machine's token or the issuer's ID token as \"Authorization: Bearer\"", token.ErrMissing)
}

// LogRead records who asks for what: an address with its parameters, or a method with its request.
func (g *Gate) LogRead(ctx context.Context, caller Caller, what, parameters string) {
	const longest = 2000
	g.logger.InfoContext(ctx, "read", "who", caller.Name, "by", caller.By, "what", text.Line(what, longest), "parameters", text.Line(parameters, longest))
}

func staffCaller(identity token.Identity, err error) (Caller, error) {
	return Caller{Name: identity.Subject.String(), By: ByStaffToken}, err
}

func (g *Gate) admitMachine(ctx context.Context, bearer string) (Caller, error) {
	found, err := g.machines.Find(ctx, bearer)
	switch {
	case errors.Is(err, machinetoken.ErrUnknown):
	case err != nil:
		g.logger.ErrorContext(ctx, "a machine's token cannot be checked", "error", err)
		return Caller{}, ErrIssuerDown
	case found.Expired:
		err = fmt.Errorf("the token %s expired at %s", found.Name, found.Expires.UTC().Format(time.RFC3339))
	default:
		return Caller{Name: found.Name, By: ByMachineToken}, nil
	}
	g.logger.WarnContext(ctx, "refused a machine's token", "error", err)
	return Caller{}, err
}

// admitBearer reads the algorithm only to choose a verifier. Each of the two insists on its own.
func (g *Gate) admitBearer(ctx context.Context, bearer string) (Caller, error) {
	unverified, _, err := jwt.NewParser().ParseUnverified(bearer, jwt.MapClaims{})
	if g.fundament != nil && err == nil && unverified.Method == jwt.SigningMethodHS256 {
		return staffCaller(g.fundament.Verify(bearer))
	}
	idToken, err := g.OIDC.issuer.verify(ctx, bearer)
	if err != nil {
		return Caller{}, err
	}
	// Only a token that we have fetched ourselves is known to be ours without saying so.
	if len(idToken.Audience) > 1 && idToken.client() == "" {
		return Caller{}, errors.New("the token has several audiences, and does not name the client that it was issued to (azp)")
	}
	user, err := idToken.admit(g.OIDC.settings)
	return Caller{Name: user.Name, By: ByIDToken}, err
}
