package signin

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	sessionCookie = "fleetview_session"
	// Each sign-in that is under way has a cookie of its own, so that several tabs can sign in at once.
	attemptCookie = "fleetview_attempt_"
	maxAttempts   = 5
	// The issuer remembers a login that we have ended. This cookie keeps a browser from going there unasked.
	signedOutCookie = "fleetview_signed_out"

	attemptLifetime = 15 * time.Minute
	// A session ends with its ID token, or after this. Only then does it notice a lost group.
	maxSessionLifetime = 8 * time.Hour
	signedOutLifetime  = 365 * 24 * time.Hour

	home = "/platform"
)

// OIDC signs browsers in with the code flow. All its state is in signed cookies.
type OIDC struct {
	settings Settings
	redirect *url.URL
	issuer   *issuer
	cookies  cookies
	logger   *slog.Logger
}

type attempt struct {
	Verifier, Nonce, Next string
	// ChooseAccount has the issuer ask who is signing in.
	ChooseAccount bool
	// Refusals counts the choices of scopes that the issuer has refused.
	Refusals int
}

type session struct {
	Name string
	// Group is the allowed one that let the user in.
	Group string
}

func newOIDC(s Settings, logger *slog.Logger) *OIDC {
	redirect, _ := url.Parse(string(s.RedirectURL)) // exactURL has parsed it
	return &OIDC{
		settings: s, redirect: redirect, logger: logger,
		issuer:  &issuer{settings: s, logger: logger, client: &http.Client{Timeout: requestTimeout}},
		cookies: newCookies(s, redirect.Scheme == "https"),
	}
}

// CallbackPath is where to serve Finish.
func (o *OIDC) CallbackPath() string { return o.redirect.Path }

// IsSameSite reports whether an address is on this site.
func (o *OIDC) IsSameSite(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host == o.redirect.Host
}

// Begin returns the issuer's address to send the browser to. The sign-in ends at next, if that is one of our pages.
// After a sign-out, and with chooseAccount, the issuer asks who is signing in.
func (o *OIDC) Begin(w http.ResponseWriter, r *http.Request, next string, chooseAccount bool) (string, error) {
	known, err := o.issuer.discovered()
	if err != nil {
		return "", err
	}
	o.cookies.keepNewest(w, r, attemptCookie, maxAttempts-1)
	return o.start(w, known, attempt{Next: localPath(next), ChooseAccount: chooseAccount || o.HasSignedOut(r)})
}

func (o *OIDC) start(w http.ResponseWriter, known *discovery, started attempt) (string, error) {
	scopes := known.offers.scopeChoices(o.settings.GroupsClaim)
	if started.Refusals >= len(scopes) {
		return "", errors.New("the issuer refused the sign-in: our client may not even ask for the scope openid")
	}
	state := rand.Text()
	started.Verifier = oauth2.GenerateVerifier()
	started.Nonce = rand.Text()
	expires := time.Now().Add(attemptLifetime)
	if set(o.cookies, w, attemptCookie+state, started, expires) != nil {
		started.Next = home // the address is too long for a cookie
		if err := set(o.cookies, w, attemptCookie+state, started, expires); err != nil {
			return "", err
		}
	}
	options := []oauth2.AuthCodeOption{
		oauth2.S256ChallengeOption(started.Verifier),
		oidc.Nonce(started.Nonce),
		oauth2.SetAuthURLParam("scope", scopes[started.Refusals]),
	}
	if started.ChooseAccount {
		options = append(options, oauth2.SetAuthURLParam("prompt", known.offers.accountPrompt()))
	}
	return known.oauth.AuthCodeURL(state, options...), nil
}

// Finish takes the issuer's answer and starts a session. It returns the page that was asked for, also with an error.
// If the issuer has refused a scope, it returns the issuer's address instead, for another try with fewer.
func (o *OIDC) Finish(w http.ResponseWriter, r *http.Request) (next string, _ error) {
	name := attemptCookie + r.FormValue("state")
	started, found := get[attempt](o.cookies, r.Header, name)
	if !found {
		return home, fmt.Errorf("this sign-in took too long, or was not started in this browser at %s: start again", o.redirect.Host)
	}
	o.cookies.remove(w, name)
	known, err := o.issuer.discovered()
	if err != nil {
		return started.Next, err
	}
	if r.FormValue("error") == "invalid_scope" {
		started.Refusals++
		again, err := o.start(w, known, started)
		return cmp.Or(again, started.Next), err
	}

	idToken, err := o.exchange(r, known, started)
	if err != nil {
		return started.Next, err
	}
	user, err := idToken.admit(o.settings)
	if err != nil {
		o.logger.Info("refused a sign-in", "subject", idToken.Subject, "error", err)
		return started.Next, err
	}
	o.logger.Info("signed in", "subject", idToken.Subject, "name", user.Name, "group", user.Group)
	if o.HasSignedOut(r) {
		o.cookies.remove(w, signedOutCookie)
	}
	lifetime := min(time.Until(idToken.Expiry), maxSessionLifetime)
	return started.Next, set(o.cookies, w, sessionCookie, user, time.Now().Add(lifetime))
}

func (o *OIDC) exchange(r *http.Request, known *discovery, started attempt) (*verifiedToken, error) {
	if refusal := r.FormValue("error"); refusal != "" {
		return nil, fmt.Errorf("the issuer refused the sign-in: %.200q", cmp.Or(r.FormValue("error_description"), refusal))
	}
	tokens, err := known.oauth.Exchange(oidc.ClientContext(r.Context(), o.issuer.client), r.FormValue("code"), oauth2.VerifierOption(started.Verifier))
	if err != nil {
		// The error's text may hold the issuer's whole answer, and that our secret.
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
			o.logger.Error("the issuer refused the code", "code", refusal.ErrorCode)
			return nil, fmt.Errorf("the issuer did not accept the sign-in's code (%.40q): start again, or have OIDC_CLIENT_SECRET checked", refusal.ErrorCode)
		}
		o.logger.Error("exchanging the code failed", "error", strings.SplitN(err.Error(), "\n", 2)[0])
		return nil, ErrIssuerDown
	}
	signed, _ := tokens.Extra("id_token").(string)
	idToken, err := o.issuer.verify(r.Context(), signed)
	if err != nil {
		return nil, err
	}
	if idToken.Nonce != started.Nonce {
		return nil, errors.New("the ID token belongs to another sign-in (its nonce differs): start again")
	}
	if idToken.find(o.settings.GroupsClaim) == nil && !idToken.leftOut(o.settings.GroupsClaim) {
		err = o.issuer.addUserinfo(r.Context(), known, tokens, idToken)
	}
	return idToken, err
}

// SignOut ends the session in this browser, and the sign-ins that its other tabs have begun.
func (o *OIDC) SignOut(w http.ResponseWriter, r *http.Request) {
	o.cookies.remove(w, sessionCookie)
	o.cookies.keepNewest(w, r, attemptCookie, 0)
	o.cookies.write(w, signedOutCookie, "true", int(signedOutLifetime.Seconds()))
}

// HasSignedOut reports whether the browser has signed out, and not signed in since.
func (o *OIDC) HasSignedOut(r *http.Request) bool {
	_, err := r.Cookie(o.cookies.full(signedOutCookie))
	return err == nil
}

// sessionIn checks the group again, so that taking one out of the settings takes effect at once.
func (o *OIDC) sessionIn(header http.Header) (name string, found bool) {
	user, found := get[session](o.cookies, header, sessionCookie)
	return user.Name, found && slices.Contains(o.settings.AllowedGroups, user.Group)
}

// localPath returns next if it is a path under home, and home otherwise. Browsers read a backslash as a slash.
func localPath(next string) string {
	parsed, err := url.ParseRequestURI(next)
	if err != nil || !strings.HasPrefix(next, home) || strings.Contains(parsed.Path, `\`) || !strings.HasPrefix(path.Clean(parsed.Path)+"/", home+"/") {
		return home
	}
	return next
}
