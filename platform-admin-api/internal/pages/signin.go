package pages

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/fleetview-dev/fleetview/common/token"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
)

const (
	signInPath    = "/platform/sign-in"
	signedOutPath = "/platform/signed-out"
)

// userKey finds, in a request's context, the name of who has a session.
type userKey struct{}

// signInPage is what everybody gets who is not let in.
type signInPage struct {
	Heading, Refusal string
	// IssuerURL starts OpenID Connect, and LoginURL is STAFF_LOGIN_URL. Either may be empty.
	IssuerURL, LoginURL string
}

func (s site) staffOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, err := s.Gate.Admit(r.Context(), r.Header)
		// A visitor who has a choice of sign-ins, and a program that sent a token, get the reason instead.
		sendToIssuer := s.Gate.OIDC != nil && s.LoginURL == "" && errors.Is(err, token.ErrMissing) && r.Method == http.MethodGet
		switch {
		case err == nil:
			if !redirectAfterLogin(w, r) {
				next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), userKey{}, user)))
			}
		case sendToIssuer && s.Gate.OIDC.IsSameSite(r.Referer()):
			// This may be our search form, whose redirects the content security policy keeps on this site.
			w.Header().Set("Refresh", "0; url="+signInURL(r.URL.RequestURI()))
			s.refuse(w, r, err, r.URL.RequestURI())
		case sendToIssuer:
			s.begin(w, r, r.URL.RequestURI())
		default:
			s.refuse(w, r, err, r.URL.RequestURI())
		}
	})
}

func (s site) routeSignIn(mux *http.ServeMux) {
	oidc := s.Gate.OIDC
	mux.HandleFunc("GET "+signInPath, func(w http.ResponseWriter, r *http.Request) { s.begin(w, r, r.FormValue("next")) })
	mux.HandleFunc("GET "+oidc.CallbackPath(), func(w http.ResponseWriter, r *http.Request) {
		if next, err := oidc.Finish(w, r); err != nil {
			s.refuse(w, r, err, next)
		} else {
			http.Redirect(w, r, next, http.StatusSeeOther)
		}
	})
	mux.Handle("POST /platform/sign-out", http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		oidc.SignOut(w)
		// Any other page would send the visitor to the issuer, who would sign them in again.
		http.Redirect(w, r, signedOutPath, http.StatusSeeOther)
	})))
	mux.HandleFunc("GET "+signedOutPath, func(w http.ResponseWriter, r *http.Request) {
		s.render(w, r, view{Template: "signin", Title: "Signed out", Body: signInPage{Heading: "You are signed out", IssuerURL: signInPath}})
	})
}

func (s site) begin(w http.ResponseWriter, r *http.Request, next string) {
	if issuer, err := s.Gate.OIDC.Begin(w, r, next); err != nil {
		s.refuse(w, r, err, next)
	} else {
		http.Redirect(w, r, issuer, http.StatusFound)
	}
}

func (s site) refuse(w http.ResponseWriter, r *http.Request, reason error, next string) {
	page, status := signInPage{Heading: "Sign in as staff"}, http.StatusUnauthorized
	if s.LoginURL != "" {
		page.LoginURL = loginURLWithReturn(w, r, s.LoginURL, next)
	}
	if s.Gate.OIDC != nil {
		page.IssuerURL = signInURL(next)
	}
	if !errors.Is(reason, token.ErrMissing) {
		page.Refusal = sentence(reason.Error())
	}
	switch {
	case errors.Is(reason, signin.ErrNotStaff):
		page.Heading, status = "You have no access", http.StatusForbidden
	case errors.Is(reason, signin.ErrIssuerDown):
		page.Heading, status = "Nobody can sign in right now", http.StatusServiceUnavailable
	default:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	s.render(w, r, view{Template: "signin", Title: "Sign in", Status: status, Body: page})
}

func signInURL(next string) string { return signInPath + "?" + url.Values{"next": {next}}.Encode() }
