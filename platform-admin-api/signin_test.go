package main

import (
	"context"
	"html"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/issuer"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
)

// visitor keeps cookies and follows redirects, as a browser does.
type visitor struct {
	t        *testing.T
	client   *http.Client
	provider *issuer.Issuer
	// These are of the page that it is on.
	address *url.URL
	status  int
	page    string
}

// The issuer must know the service's address before that has a port, so a visitor dials the service for this name.
const visitedHost = "fleet.test"

func newVisitor(t *testing.T, habits issuer.Habits, more process.Env) *visitor {
	t.Helper()
	provider := issuer.StartWith(t, habits)
	env := process.Env{"OIDC_REDIRECT_URL": "http://" + visitedHost + "/platform/callback"}
	maps.Copy(env, more)
	service := strings.TrimPrefix(serveWith(t, provider, env).URL, "http://")
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == visitedHost+":80" {
			address = service
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	t.Cleanup(transport.CloseIdleConnections)
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &visitor{t: t, client: &http.Client{Transport: transport, Jar: jar}, provider: provider}
}

func (v *visitor) send(method, address string) {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, nil)
	require.NoError(v.t, err)
	request.Header.Set("Accept", "text/html")
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	v.address = response.Request.URL
	v.status = response.StatusCode
	v.page = html.UnescapeString(string(body))
}

func (v *visitor) visit(path string) { v.send(http.MethodGet, "http://"+visitedHost+path) }

func (v *visitor) signOut() { v.send(http.MethodPost, "http://"+visitedHost+"/platform/sign-out") }

func (v *visitor) linkTo(text string) string {
	v.t.Helper()
	found := regexp.MustCompile(`href="([^"]*)">` + text + `</a>`).FindStringSubmatch(v.page)
	require.NotNil(v.t, found, "no link %q in %s", text, v.page)
	target, err := v.address.Parse(found[1])
	require.NoError(v.t, err)
	return target.String()
}

func (v *visitor) click(text string) {
	v.t.Helper()
	v.send(http.MethodGet, v.linkTo(text))
}

// logIn fails unless the visitor is on the issuer's login page.
func (v *visitor) logIn(changes jwt.MapClaims) {
	v.t.Helper()
	v.provider.NextUser(changes)
	v.click("Log in")
}

func (v *visitor) expect(status int, text string) {
	v.t.Helper()
	require.Equal(v.t, status, v.status, v.page)
	require.Contains(v.t, v.page, text)
}

func TestSigningInAtIssuersWithHabits(t *testing.T) {
	t.Parallel()
	staff := []string{issuer.Group}
	noGroups := jwt.MapClaims{"groups": nil}
	for name, c := range map[string]struct {
		habits issuer.Habits
		env    process.Env
		user   jwt.MapClaims
		// Without a refusal, the user gets in.
		status  int
		refusal string
	}{
		"the scope groups is refused":              {habits: issuer.Habits{RefusedScopes: []string{"groups"}}},
		"every scope but openid is refused":        {habits: issuer.Habits{RefusedScopes: []string{"groups", "email", "profile"}}},
		"groups need their scope":                  {habits: issuer.Habits{GroupsOnRequest: true}},
		"groups need their scope, email is barred": {habits: issuer.Habits{GroupsOnRequest: true, RefusedScopes: []string{"email"}}},
		"a public client":                          {habits: issuer.Habits{ClientMethod: "none"}, env: process.Env{"OIDC_CLIENT_SECRET": ""}},
		"a public client with a needless secret":   {habits: issuer.Habits{ClientMethod: "none"}},
		"the secret only in the form":              {habits: issuer.Habits{ClientMethod: "client_secret_post"}},
		"the secret only in the header":            {habits: issuer.Habits{ClientMethod: "client_secret_basic"}},
		"groups only in userinfo":                  {habits: issuer.Habits{Userinfo: jwt.MapClaims{"groups": staff}}, user: noGroups},
		"nested roles": {
			env:  process.Env{"OIDC_GROUPS_CLAIM": "realm_access.roles"},
			user: jwt.MapClaims{"groups": nil, "realm_access": jwt.MapClaims{"roles": staff}},
		},
		"nested roles only in userinfo, under a name with dots": {
			habits: issuer.Habits{Userinfo: jwt.MapClaims{"resource_access": jwt.MapClaims{"fleet.example.com": jwt.MapClaims{"roles": staff}}}},
			env:    process.Env{"OIDC_GROUPS_CLAIM": "resource_access.fleet.example.com.roles"},
			user:   noGroups,
		},
		"a claim that is a URL": {
			env:  process.Env{"OIDC_GROUPS_CLAIM": "https://example.com/groups"},
			user: jwt.MapClaims{"groups": nil, "https://example.com/groups": staff},
		},
		"other groups in userinfo": {
			habits: issuer.Habits{Userinfo: jwt.MapClaims{"groups": []string{"everybody"}}},
			user:   noGroups, status: http.StatusForbidden, refusal: "in none of the groups",
		},
		"userinfo about somebody else": {
			habits: issuer.Habits{Userinfo: jwt.MapClaims{"sub": "another", "groups": staff}},
			user:   noGroups, status: http.StatusUnauthorized, refusal: "about another user",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVisitor(t, c.habits, c.env)
			v.visit("/platform/clusters?filter=stale")
			v.logIn(c.user)
			if c.refusal != "" {
				v.expect(c.status, c.refusal)
				return
			}
			v.expect(http.StatusOK, "Signed in as "+issuer.Email)
			assert.Equal(t, "/platform/clusters?filter=stale", v.address.RequestURI())
		})
	}
}

func TestAnIssuerThatRefusesEveryScopeEndsInAnError(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, issuer.Habits{RefusedScopes: []string{"openid"}}, nil)
	v.visit("/platform")
	v.expect(http.StatusUnauthorized, "may not even ask for the scope openid")
}

func TestSigningOutLastsUntilSheChoosesToSignIn(t *testing.T) {
	t.Parallel()
	for name, habits := range map[string]issuer.Habits{
		"prompt=login":          {RefusedScopes: []string{"groups"}},
		"prompt=select_account": {SelectsAccount: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVisitor(t, habits, nil)
			v.visit("/platform/seeds")
			otherTab := v.address.String()
			v.visit("/platform")
			v.logIn(nil)
			v.signOut()
			v.expect(http.StatusOK, "You are signed out")

			v.send(http.MethodGet, otherTab)
			v.expect(http.StatusUnauthorized, "You are signed out")
			v.visit("/platform/events")
			v.expect(http.StatusUnauthorized, "You are signed out")
			v.click("Sign in")
			v.logIn(jwt.MapClaims{"email": "other@example.com"})
			v.expect(http.StatusOK, "Signed in as other@example.com")
			assert.Equal(t, "/platform/events", v.address.Path)
			v.visit("/platform/signed-out")
			v.expect(http.StatusOK, "Signed in as other@example.com")

			// A session that has merely ended is renewed without a question.
			v.client.Jar.SetCookies(v.address, []*http.Cookie{{Name: "fleetview_session", Path: "/", MaxAge: -1}})
			v.visit("/platform/seeds")
			v.expect(http.StatusOK, "Signed in as other@example.com")
		})
	}
}

func TestARefusedUserCanPickAnotherAccount(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, issuer.Habits{}, nil)
	v.visit("/platform")
	v.logIn(jwt.MapClaims{"groups": []string{"everybody"}})
	v.expect(http.StatusForbidden, "You have no access")
	v.click("Sign in with another account")
	v.logIn(nil)
	v.expect(http.StatusOK, "Signed in as "+issuer.Email)
}

func TestSigningOutBesideAStaffTokenSaysWhatIsSo(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, issuer.Habits{}, process.Env{"JWT_SECRET": "a secret"})
	v.visit("/platform")
	v.logIn(nil)
	v.client.Jar.SetCookies(v.address, []*http.Cookie{{Name: "dcim_auth", Value: tokens.Staff("a secret"), Path: "/"}})
	v.signOut()
	v.expect(http.StatusOK, "You are still signed in, with a staff token")
	assert.NotContains(t, v.page, "You are signed out")
	v.visit("/platform")
	v.expect(http.StatusOK, "Fleet overview")

	v.client.Jar.SetCookies(v.address, []*http.Cookie{{Name: "dcim_auth", Value: tokens.Staff("another secret"), Path: "/"}})
	v.visit("/platform/signed-out")
	v.expect(http.StatusOK, "You are signed out")
}
