package pages

import (
	"context"
	"errors"
	"net/http"

	"github.com/fleetview-dev/fleetview/internal/pagerequest"
	"github.com/fleetview-dev/fleetview/internal/token"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
)

const (
	signInPath    = "/platform/sign-in"
	signedOutPath = "/platform/signed-out"

	signedOutHeading = "You are signed out"
)

// userKey finds, in a request's context, the name of who has a session.
type userKey struct{}

func withUser(r *http.Request, caller signin.Caller) *http.Request {
	if caller.By != signin.BySession {
		return r
	}
	return r.WithContext(context.WithValue(r.Context(), userKey{}, caller.Name))
}

// signInPage is what a person gets who is not let in.
type signInPage struct {
	Heading, Refusal string
	// IssuerURL starts OpenID Connect, and LoginURL is STAFF_LOGIN_URL. Either may be empty.
	IssuerURL, LoginURL string
	// AnotherAccount means that the issuer would otherwise sign the refused one in again.
	AnotherAccount bool
}

func (s site) staffOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.Gate.Admit(r.Context(), r.Header)
		switch {
		case err == nil:
			if !redirectAfterLogin(w, r) {
				s.Gate.LogRead(r.Context(), caller, r.URL.Path, r.URL.RawQuery)
				next.ServeHTTP(w, withUser(r, caller))
			}
		case !errors.Is(err, token.ErrMissing) || !s.signsInUnasked(r):
			s.refuse(w, r, err, r.URL.RequestURI())
		case s.Gate.OIDC.IsSameSite(r.Referer()):
			// This may be our search form, whose redirects the content security policy keeps on this site.
			w.Header().Set("Refresh", "0; url="+signInLink(r.URL.RequestURI()).String())
			s.refuse(w, r, err, r.URL.RequestURI())
		default:
			s.begin(w, r, r.URL.RequestURI(), false)
		}
	})
}

// signsInUnasked is false for a script, for a visitor who has a choice of sign-ins, and for one who has signed out.
func (s site) signsInUnasked(r *http.Request) bool {
	return s.Gate.OIDC != nil && s.LoginURL == "" && r.Method == http.MethodGet && pagerequest.FromBrowser(r) && !s.Gate.OIDC.HasSignedOut(r)
}

func (s site) routeSignIn(mux *http.ServeMux) {
	oidc := s.Gate.OIDC
	signInTakes := pagerequest.Parameters{Names: []string{"next", "another_account"}, MayBeEmpty: []string{"next"}}
	mux.Handle("GET "+signInPath, s.checked(signInTakes, func(w http.ResponseWriter, r *http.Request) {
		another, err := flagIn(here(r), "another_account")
		if err != nil {
			s.fail(w, r, err)
			return
		}
		s.begin(w, r, r.FormValue("next"), another)
	}))
	// The callback takes any parameter, because each issuer adds its own.
	mux.HandleFunc("GET "+oidc.CallbackPath(), func(w http.ResponseWriter, r *http.Request) {
		next, err := oidc.Finish(w, r)
		if err != nil {
			s.refuse(w, r, err, next)
			return
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
	})
	mux.Handle("POST /platform/sign-out", http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		oidc.SignOut(w, r)
		http.Redirect(w, r, signedOutPath, http.StatusSeeOther)
	})))
	mux.Handle("GET "+signedOutPath, s.checked(pagerequest.Parameters{}, s.signedOut))
}

// signedOut says so only if it is true. A staff token is not ours to end, and the browser's history leads here after a new sign-in too.
func (s site) signedOut(w http.ResponseWriter, r *http.Request) {
	caller, err := s.Gate.Admit(r.Context(), r.Header)
	switch {
	case err != nil:
		s.render(w, r, view{Template: "signin", Title: "Signed out", Body: signInPage{Heading: signedOutHeading, IssuerURL: signInPath, LoginURL: s.LoginURL}})
	case caller.By != signin.BySession:
		s.render(w, r, view{Template: "still-signed-in", Title: "Still signed in"})
	default:
		http.Redirect(w, r, "/platform", http.StatusSeeOther)
	}
}

func (s site) begin(w http.ResponseWriter, r *http.Request, next string, chooseAccount bool) {
	issuer, err := s.Gate.OIDC.Begin(w, r, next, chooseAccount)
	if err != nil {
		s.refuse(w, r, err, next)
		return
	}
	http.Redirect(w, r, issuer, http.StatusFound)
}

func (s site) refuse(w http.ResponseWriter, r *http.Request, reason error, next string) {
	page := signInPage{Heading: "Sign in as staff"}
	status := http.StatusUnauthorized
	switch {
	case errors.Is(reason, signin.ErrNotStaff):
		page.Heading = "You have no access"
		page.AnotherAccount = true
		status = http.StatusForbidden
	case errors.Is(reason, signin.ErrIssuerDown):
		page.Heading = "Nobody can sign in right now"
		status = http.StatusServiceUnavailable
	case s.Gate.OIDC != nil && s.Gate.OIDC.HasSignedOut(r):
		page.Heading = signedOutHeading
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if !pagerequest.FromBrowser(r) {
		pagerequest.PlainError(w, status, sentence(reason.Error()))
		return
	}

	if !errors.Is(reason, token.ErrMissing) {
		page.Refusal = sentence(reason.Error())
	}
	if s.LoginURL != "" {
		page.LoginURL = loginURLWithReturn(w, r, s.LoginURL, next)
	}
	if s.Gate.OIDC != nil {
		signIn := signInLink(next)
		if page.AnotherAccount {
			signIn = signIn.With("another_account", "true")
		}
		page.IssuerURL = signIn.String()
	}
	s.render(w, r, view{Template: "signin", Title: "Sign in", Status: status, Body: page})
}

func signInLink(next string) link { return link{path: signInPath}.With("next", next) }
