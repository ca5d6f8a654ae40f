// Package token verifies Fundament's tokens. Both kinds are signed with one
// secret, so only their issuer and audience keep staff and tenants apart.
package token

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
)

// Kind says who issues a token, for whom, and in which cookie browsers keep it.
type Kind struct{ Issuer, Audience, Cookie string }

// The two kinds of token.
var (
	Staff  = Kind{Issuer: "dcim-authn-api", Audience: "dcim-user", Cookie: "dcim_auth"}
	Tenant = Kind{Issuer: "fundament-authn-api", Audience: "fundament-user", Cookie: "fundament_auth"}
)

// Identity is what a valid token says of its bearer.
type Identity struct {
	Subject uuid.UUID
	Expires time.Time
	// OrganizationIDs is set in tenants' tokens.
	OrganizationIDs []uuid.UUID
}

// ErrMissing reports a request that carries no token at all.
var ErrMissing = errors.New("no token")

// Verifier accepts one kind of token. Its errors repeat nothing from the
// token, and are meant to be shown to the caller.
type Verifier struct {
	kind   Kind
	secret []byte
	parser *jwt.Parser

	audienceOptional bool
}

// NewVerifier returns a verifier for tokens of the kind that are signed with secret.
func NewVerifier(kind Kind, secret string) *Verifier {
	return &Verifier{kind: kind, secret: []byte(secret), parser: jwt.NewParser(
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithExpirationRequired(),
		jwt.WithIssuer(kind.Issuer),
	)}
}

// AcceptingMissingAudience returns a verifier that also admits a token with no audience
// at all, as older Fundament releases mint for staff. The issuer alone then tells its kind.
func (v *Verifier) AcceptingMissingAudience() *Verifier {
	accepting := *v
	accepting.audienceOptional = true
	return &accepting
}

// FromHeader verifies a request's bearer token or, if it has none, its cookie.
// Another Authorization scheme is ignored: it may be meant for a proxy in front.
func (v *Verifier) FromHeader(header http.Header) (Identity, error) {
	if scheme, bearer, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return v.Verify(strings.TrimSpace(bearer))
	}
	if cookie, err := (&http.Request{Header: header}).Cookie(v.kind.Cookie); err == nil {
		return v.Verify(cookie.Value)
	}
	return Identity{}, fmt.Errorf("%w: send one as \"Authorization: Bearer\" or in the cookie %s", ErrMissing, v.kind.Cookie)
}

type claims struct {
	jwt.RegisteredClaims
	OrganizationIDs []uuid.UUID `json:"organization_ids"`
}

// Verify checks a token's signature and claims.
func (v *Verifier) Verify(signed string) (Identity, error) {
	var c claims
	if _, err := v.parser.ParseWithClaims(signed, &c, func(*jwt.Token) (any, error) { return v.secret, nil }); err != nil {
		return Identity{}, v.explain(err, c)
	}
	if err := v.checkAudience(c.Audience); err != nil {
		return Identity{}, err
	}
	subject, err := uuid.Parse(c.Subject)
	if err != nil {
		return Identity{}, errors.New("the token's subject (sub) is not a UUID")
	}
	return Identity{Subject: subject, Expires: c.ExpiresAt.Time, OrganizationIDs: c.OrganizationIDs}, nil
}

func (v *Verifier) checkAudience(audience []string) error {
	switch {
	case slices.Contains(audience, v.kind.Audience), len(audience) == 0 && v.audienceOptional:
		return nil
	case len(audience) > 0:
		return fmt.Errorf("the token's audience (aud) is not %s", v.kind.Audience)
	}
	remedy := fmt.Sprintf("upgrade %s to one that sets %s", v.kind.Issuer, v.kind.Audience)
	if v.kind == Staff {
		remedy += ", or set STAFF_ACCEPT_MISSING_AUDIENCE=true on the staff API"
	}
	return errors.New("the token has no audience (aud), as older Fundament releases mint it: " + remedy)
}

// explain speaks of the claims only once the signature is known to be good.
func (v *Verifier) explain(err error, c claims) error {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return errors.New("the token is malformed")
	case !errors.Is(err, jwt.ErrTokenInvalidClaims):
		return errors.New("the token is not signed with HS256 and this platform's secret")
	case c.Issuer != v.kind.Issuer:
		return fmt.Errorf("the token's issuer (iss) is not %s", v.kind.Issuer)
	case c.ExpiresAt == nil:
		return errors.New("the token has no expiry (exp)")
	case errors.Is(err, jwt.ErrTokenExpired):
		return errors.New("the token has expired: sign in again")
	}
	return errors.New("the token is not valid yet (nbf)")
}
