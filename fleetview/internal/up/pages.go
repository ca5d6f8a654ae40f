package up

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/token"
)

// mint returns a staff token. It ends with the process, since nobody else knows the secret.
func mint(secret string) (string, error) {
	return jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		Issuer:    token.Staff.Issuer,
		Audience:  jwt.ClaimStrings{token.Staff.Audience},
		Subject:   uuid.NewString(),
		ExpiresAt: jwt.NewNumericDate(time.Now().AddDate(10, 0, 0)),
	}).SignedString([]byte(secret))
}

// withSignIn adds a path that signs a browser in. It is secret, because other users of this machine reach loopback too.
func withSignIn(staffAPI http.Handler, staffToken string) (_ http.Handler, path string) {
	path = "/" + rand.Text()
	mux := http.NewServeMux()
	mux.Handle("/", staffAPI)
	mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: token.Staff.Cookie, Value: staffToken, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		w.Header().Set("Cache-Control", "no-store")
		http.Redirect(w, r, "/platform", http.StatusSeeOther)
	})
	return mux, path
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // Serve reports what matters
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
