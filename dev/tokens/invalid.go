package tokens

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/token"
)

// Refusal is a token that must be refused, and words that the refusal must hold.
type Refusal struct{ Name, Token, Reason string }

// Invalid returns tokens that each differ in one way from a good one of the kind.
func Invalid(secret string, kind token.Kind) []Refusal {
	identity := token.Identity{Subject: uuid.New(), Expires: time.Now().Add(lifetime)}
	other := token.Staff
	if kind == token.Staff {
		other = token.Tenant
	}
	with := func(claim string, value any) string {
		claims := claimsOf(kind, identity)
		claims[claim] = value
		if value == nil {
			delete(claims, claim)
		}
		return sign(jwt.SigningMethodHS256, []byte(secret), claims)
	}
	return []Refusal{
		{"the other kind", Mint(secret, other, identity), "issuer"},
		{"other issuer", with("iss", other.Issuer), "issuer"},
		{"no issuer", with("iss", nil), "issuer"},
		{"other audience", with("aud", other.Audience), "audience (aud) is not"},
		{"no audience", with("aud", nil), "no audience"},
		{"expired", with("exp", time.Now().Add(-time.Minute).Unix()), "expired"},
		{"no expiry", with("exp", nil), "no expiry"},
		{"not valid yet", with("nbf", time.Now().Add(time.Hour).Unix()), "not valid yet"},
		{"no subject", with("sub", nil), "subject"},
		{"unsigned", sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, claimsOf(kind, identity)), "not signed"},
		{"other algorithm", sign(jwt.SigningMethodHS512, []byte(secret), claimsOf(kind, identity)), "not signed"},
		{"other secret", Mint(secret+"?", kind, identity), "not signed"},
		{"not a token", "nonsense", "malformed"},
	}
}
