package pages

import (
	"net/http"
	"net/url"
	"strings"
)

// The login at STAFF_LOGIN_URL is not ours. It is told the way back in return_to. One that ignores
// that sends everybody to /platform, where a cookie remembers the address that they had asked for.
const (
	returnParameter = "return_to"
	returnCookie    = "fleetview_return"
	returnSeconds   = 600
)

// isDeepLink also makes sure that a cookie from a neighbouring host cannot lead off this site.
func isDeepLink(address string) bool {
	return (strings.HasPrefix(address, "/platform/") || strings.HasPrefix(address, "/platform?")) && !strings.Contains(address, "/..")
}

func scheme(r *http.Request) string {
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https"
	}
	return "http"
}

func setReturnCookie(w http.ResponseWriter, r *http.Request, address string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: returnCookie, Value: url.QueryEscape(address), Path: "/platform", MaxAge: seconds,
		Secure: scheme(r) == "https", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

// loginURLWithReturn returns the login's URL for a visitor who had asked for an address.
func loginURLWithReturn(w http.ResponseWriter, r *http.Request, loginURL, address string) string {
	login, err := url.Parse(loginURL)
	if err != nil || !isDeepLink(address) {
		return loginURL
	}
	setReturnCookie(w, r, address, returnSeconds)
	if query := login.Query(); !query.Has(returnParameter) {
		query.Set(returnParameter, scheme(r)+"://"+r.Host+address)
		login.RawQuery = query.Encode()
	}
	return login.String()
}

// redirectAfterLogin redirects a visitor who has just signed in and landed on the overview, and reports whether it did.
func redirectAfterLogin(w http.ResponseWriter, r *http.Request) bool {
	cookie, err := r.Cookie(returnCookie)
	if err != nil || r.URL.Path == "/platform/" {
		return false
	}
	setReturnCookie(w, r, "", -1)
	address, err := url.QueryUnescape(cookie.Value)
	if err != nil || !isDeepLink(address) || r.URL.RequestURI() != "/platform" {
		return false
	}
	http.Redirect(w, r, address, http.StatusSeeOther)
	return true
}
