package issuer

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
)

// Habits are the ways in which real issuers differ.
type Habits struct {
	// RefusedScopes are in the discovery, but our client may not ask for them, as in Keycloak.
	RefusedScopes []string
	// GroupsOnRequest leaves the groups out unless their scope is asked for, as Dex does.
	GroupsOnRequest bool
	// ClientMethod is the only one that is offered and accepted. A request with another spends the code.
	ClientMethod string
	// SelectsAccount offers prompt=select_account. Without it, that prompt is ignored, as in Keycloak.
	SelectsAccount bool
	// Userinfo has claims that only the userinfo endpoint tells.
	Userinfo jwt.MapClaims
}

const loginCookie = "issuer_login"

func (i *Issuer) discover(w http.ResponseWriter, r *http.Request, next http.Handler) {
	usual := httptest.NewRecorder()
	next.ServeHTTP(usual, r)
	var document map[string]any
	assert.NoError(i.t, json.Unmarshal(usual.Body.Bytes(), &document))
	if i.habits.ClientMethod != "" {
		document["token_endpoint_auth_methods_supported"] = []string{i.habits.ClientMethod}
	}
	if i.habits.SelectsAccount {
		document["prompt_values_supported"] = []string{"none", "select_account"}
	}
	w.Header().Set("Content-Type", "application/json")
	assert.NoError(i.t, json.NewEncoder(w).Encode(document))
}

// authorize shows a login page, unless it remembers the browser's user and is not told to ask.
func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if r.FormValue("code_challenge") == "" || r.FormValue("nonce") == "" {
		http.Error(w, "PKCE and a nonce are required", http.StatusBadRequest)
		return
	}
	for scope := range strings.FieldsSeq(r.FormValue("scope")) {
		if slices.Contains(i.habits.RefusedScopes, scope) {
			refusal := url.Values{"error": {"invalid_scope"}, "state": {r.FormValue("state")}}
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+refusal.Encode(), http.StatusFound)
			return
		}
	}
	asking := "login"
	if i.habits.SelectsAccount {
		asking = "select_account"
	}
	who, remembered := i.loginOf(r)
	switch {
	case r.FormValue("confirmed") != "":
		who = user{i, i.nextUser}
		i.nextUser = nil
		i.loginCount++
		id := strconv.Itoa(i.loginCount)
		i.logins[id] = who
		http.SetCookie(w, &http.Cookie{Name: loginCookie, Value: id, Path: "/", HttpOnly: true})
	case !remembered || r.FormValue("prompt") == asking:
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><h1>Issuer</h1><a id="login" href="?%s&amp;confirmed=1">Log in</a>`,
			html.EscapeString(r.URL.RawQuery))
		return
	}
	i.mock.QueueUser(who)
	next.ServeHTTP(w, r)
}

func (i *Issuer) loginOf(r *http.Request) (user, bool) {
	cookie, err := r.Cookie(loginCookie)
	if err != nil {
		return user{}, false
	}
	who, found := i.logins[cookie.Value]
	return who, found
}

// redeem checks the client by its ClientMethod, and hands the request on in the one form that mockoidc takes.
func (i *Issuer) redeem(w http.ResponseWriter, r *http.Request, next http.Handler) {
	method := "none"
	id := r.FormValue("client_id")
	secret := i.mock.ClientSecret
	if r.Header.Get("Authorization") != "" {
		method = "client_secret_basic"
		id, secret, _ = r.BasicAuth()
		// The header holds both in the encoding of a form.
		id, _ = url.QueryUnescape(id)
		secret, _ = url.QueryUnescape(secret)
	} else if r.Form.Has("client_secret") {
		method = "client_secret_post"
		secret = r.FormValue("client_secret")
	}
	if method != i.habits.ClientMethod {
		delete(i.mock.SessionStore.Store, r.FormValue("code"))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error": %q}`, mockoidc.InvalidClient)
		return
	}
	r.Form.Set("client_id", id)
	r.Form.Set("client_secret", secret)
	next.ServeHTTP(w, r)
}
