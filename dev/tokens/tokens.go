// Package tokens mints what Fundament's sign-in services would, for tests and the demo.
package tokens

import (
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/token"
)

const lifetime = 24 * time.Hour

// Staff returns a staff token that is good for a day.
func Staff(secret string) string {
	return Mint(secret, token.Staff, token.Identity{Subject: uuid.New(), Expires: time.Now().Add(lifetime)})
}

// Tenant returns a console user's token that is good for a day.
func Tenant(secret string, user uuid.UUID, organizations ...uuid.UUID) string {
	return Mint(secret, token.Tenant, token.Identity{Subject: user, Expires: time.Now().Add(lifetime), OrganizationIDs: organizations})
}

// Mint returns a token of the kind that says exactly what identity does.
func Mint(secret string, kind token.Kind, identity token.Identity) string {
	return sign(jwt.SigningMethodHS256, []byte(secret), claimsOf(kind, identity))
}

// SignIn stands in for the staff's sign-in: it gives every visitor a staff
// cookie and sends them to target. Cookies ignore ports, so the pages may be
// on another port of the same host. Serve it on loopback only.
func SignIn(secret, target string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{
			Name: token.Staff.Cookie, Value: Staff(secret), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		w.Header().Set("Cache-Control", "no-store")
		http.Redirect(w, r, target, http.StatusSeeOther)
	})
}

func claimsOf(kind token.Kind, identity token.Identity) jwt.MapClaims {
	claims := jwt.MapClaims{"iss": kind.Issuer, "aud": []string{kind.Audience}, "sub": identity.Subject, "exp": identity.Expires.Unix()}
	if identity.OrganizationIDs != nil {
		claims["organization_ids"] = identity.OrganizationIDs
	}
	return claims
}

func sign(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	signed, err := jwt.NewWithClaims(method, claims).SignedString(key)
	if err != nil {
		panic(err) // only a key of the wrong type for the method fails
	}
	return signed
}
