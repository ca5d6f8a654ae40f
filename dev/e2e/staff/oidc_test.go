//go:build e2e

package staff_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/browser"
	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/issuer"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
)

const sessionCookie = "fleetview_session"

// balanced is a site whose requests go to each of two replicas in turn.
type balanced struct {
	url string
	// session is the last one that a replica has given out.
	session atomic.Pointer[http.Cookie]
}

func balance(t *testing.T, provider *issuer.Issuer, more process.Env) *balanced {
	t.Helper()
	front := httptest.NewUnstartedServer(nil)
	site := &balanced{url: "http://" + front.Listener.Addr().String()}
	var replicas [2]*url.URL
	for i := range replicas {
		var err error
		replicas[i], err = url.Parse(process.Serve(t, "platform-admin-api", provider.Env(site.url, more)).URL)
		require.NoError(t, err)
	}
	var requests atomic.Int64
	front.Config.Handler = &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(replicas[requests.Add(1)%2])
			r.Out.Host = r.In.Host
		},
		ModifyResponse: func(response *http.Response) error {
			for _, cookie := range response.Cookies() {
				if cookie.Name == sessionCookie && cookie.Value != "" {
					site.session.Store(cookie)
				}
			}
			return nil
		},
	}
	front.Start()
	t.Cleanup(front.Close)
	return site
}

// visitor is a browser at a site.
type visitor struct {
	*browser.Tab
	t        *testing.T
	site     *balanced
	provider *issuer.Issuer
}

func (v visitor) address() string { return browser.Eval[string](v.Tab, "location.href") }

// goToIssuer fails if the visitor has a session.
func (v visitor) goToIssuer(path string) {
	v.t.Helper()
	v.provider.ForgetLogins()
	if v.Visit(v.site.url+path) == http.StatusUnauthorized {
		require.Equal(v.t, "You are signed out", v.Text("h1"))
		v.Click("a.primary")
	}
	require.Equal(v.t, "Issuer", v.Text("h1"))
}

func (v visitor) signIn(path string, changes jwt.MapClaims) int {
	v.t.Helper()
	v.goToIssuer(path)
	v.provider.NextUser(changes)
	return v.Click("#login")
}

func (v visitor) signOut() {
	v.t.Helper()
	require.Equal(v.t, http.StatusOK, v.Click(".user button"))
	require.Equal(v.t, "You are signed out", v.Text("h1"))
}

// admittedWith tries a value as the session cookie, without the browser's own expiry.
func (v visitor) admittedWith(value string) bool {
	v.t.Helper()
	v.Visit(v.site.url + "/platform/signed-out")
	browser.Eval[string](v.Tab, fmt.Sprintf("document.cookie = %q", sessionCookie+"="+value+"; path=/"))
	v.provider.ForgetLogins()
	v.Visit(v.site.url + "/platform/clusters")
	return v.Text("h1") == "Clusters"
}

func TestOpenIDConnect(t *testing.T) {
	db, provider := pgtest.New(t), issuer.Start(t)
	require.NoError(t, sample.Showcase().Insert(t.Context(), db.Admin))
	env := process.Env{"DATABASE_URL": db.URL(database.LoginStaffAPI)}
	provider.SetDown(true)
	site := balance(t, provider, env)
	visit := func(name string, test func(*testing.T, visitor)) {
		t.Run(name, func(t *testing.T) { test(t, visitor{browser.Open(t), t, site, provider}) })
	}

	visit("an issuer that was down at start, and then changes its key", func(t *testing.T, v visitor) {
		assert.Equal(t, http.StatusServiceUnavailable, v.Visit(site.url+"/platform/drift"))
		inEveryLook(t, v.Tab, "issuer-down")
		provider.SetDown(false)
		v.Click("a.primary")
		provider.NextUser(nil)
		require.Equal(t, http.StatusOK, v.Click("#login"))
		assert.Equal(t, site.url+"/platform/drift", v.address())
		v.signOut()
		provider.RotateKey()
		assert.Equal(t, http.StatusOK, v.signIn("/platform", nil))
	})
	visit("the round trip", roundTrip)
	visit("going back after a sign-out", backAfterSignOut)
	visit("a staff token beside the session", func(t *testing.T, v visitor) {
		v.site = balance(t, provider, process.Env{"DATABASE_URL": env["DATABASE_URL"], "JWT_SECRET": "a secret"})
		v.signIn("/platform", nil)
		browser.Eval[string](v.Tab, fmt.Sprintf("document.cookie = %q", "dcim_auth="+tokens.Staff("a secret")+"; path=/"))
		v.Click(".user button")
		assert.Equal(t, "You are still signed in, with a staff token", v.Text("h1"))
		inEveryLook(t, v.Tab, "still-signed-in")
	})
	visit("the way back stays on our site", wayBack)
	visit("wrong tokens", wrongTokens)
	visit("a wrong state", wrongState)
	visit("a session that ends", sessionEnds)
	visit("forged cookies", func(t *testing.T, v visitor) {
		for name, value := range map[string]string{"SESSION_SECRET": "another installation's secret", "OIDC_ALLOWED_GROUPS": "everybody"} {
			other := visitor{browser.Open(t), t, balance(t, provider, process.Env{"DATABASE_URL": env["DATABASE_URL"], name: value}), provider}
			require.Equal(t, http.StatusOK, other.signIn("/platform", nil))
			assert.False(t, v.admittedWith(other.site.session.Load().Value), "with another %s", name)
		}
		v.signIn("/platform", nil)
		v.signOut()
		genuine := site.session.Load().Value
		middle := len(genuine) / 2
		for _, forged := range []string{genuine[:middle] + strings.ToLower(genuine[middle:]), genuine[:middle], provider.Token(nil), ""} {
			assert.False(t, v.admittedWith(forged), forged)
		}
		assert.True(t, v.admittedWith(genuine), "the check can tell")
	})
}

func roundTrip(t *testing.T, v visitor) {
	const asked = "/platform/clusters?filter=stale&query=version%3A%3C1.33+-track"
	require.Equal(t, http.StatusOK, v.signIn(asked, nil))
	assert.Equal(t, v.site.url+asked, v.address())
	for range 2 {
		assert.Equal(t, []string{"routing"}, clusterNames(v.Tab))
		assert.Equal(t, issuer.Email, v.Text(".user bdi"))
		v.Follow(chromedp.Reload())
	}
	inEveryLook(t, v.Tab, "signed-in")
	cookie := v.site.session.Load()
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.InDelta(t, time.Hour.Seconds(), cookie.MaxAge, 600, "it ends with the token")
	assert.Empty(t, browser.Eval[string](v.Tab, "document.cookie"))

	v.signOut()
	inEveryLook(t, v.Tab, "signed-out")
	assert.Empty(t, v.Complaints())
	v.signIn("/platform", jwt.MapClaims{"email": sample.MarkupName, "exp": time.Now().AddDate(1, 0, 0).Unix()})
	assert.Equal(t, sample.MarkupName, browser.Eval[string](v.Tab, "document.querySelector('.user bdi').textContent"))
	assert.LessOrEqual(t, v.site.session.Load().MaxAge, 8*60*60)
	assert.Regexp(t, `^\[[^,\]]* 401 [^,\]]*\]$`, fmt.Sprint(v.Complaints()), "only the page that asked her to sign in again")
}

func backAfterSignOut(t *testing.T, v visitor) {
	require.Equal(t, http.StatusOK, v.signIn("/platform/clusters", nil))
	v.signOut()
	// The issuer still remembers her. Its own page is the second step back.
	for range 2 {
		v.Follow(chromedp.Evaluate[chromedp.Void]("history.back()"))
		assert.Equal(t, "You are signed out", v.Text("h1"))
	}
	v.Click("a.primary")
	v.provider.NextUser(jwt.MapClaims{"email": "other@example.com"})
	require.Equal(t, http.StatusOK, v.Click("#login"))
	assert.Equal(t, "other@example.com", v.Text(".user bdi"))
}

func wayBack(t *testing.T, v visitor) {
	for _, next := range []string{
		"https://elsewhere.test/platform", "//elsewhere.test/platform", `/\elsewhere.test`, "/platform/..//elsewhere.test",
		`/platform/../\elsewhere.test`, "/platform/%2e%2e/readyz", "/platformer", "javascript:alert(1)", "\t//elsewhere.test", "",
	} {
		require.Equal(t, http.StatusOK, v.signIn("/platform/sign-in?next="+url.QueryEscape(next), nil), next)
		assert.Equal(t, v.site.url+"/platform", v.address(), next)
	}
}

func wrongTokens(t *testing.T, v visitor) {
	refusals := v.provider.Refusals()
	refusals["another nonce"] = issuer.Refusal{Changes: jwt.MapClaims{"nonce": "another"}, Status: http.StatusUnauthorized, Reason: "nonce"}
	refusals["no nonce"] = issuer.Refusal{Changes: jwt.MapClaims{"nonce": nil}, Status: http.StatusUnauthorized, Reason: "nonce"}
	for name, refusal := range refusals {
		assert.Equal(t, refusal.Status, v.signIn("/platform/clusters", refusal.Changes), name)
		assert.Contains(t, v.Text("main"), refusal.Reason, name)
		assert.Empty(t, clusterNames(v.Tab), name)
		if name == "another group" {
			inEveryLook(t, v.Tab, "no-access")
		}
	}
	v.goToIssuer("/platform/clusters")
}

func wrongState(t *testing.T, v visitor) {
	loginLink := func(at visitor, path string) string {
		at.goToIssuer(path)
		return browser.Eval[string](at.Tab, "document.querySelector('#login').href")
	}
	mine, second := loginLink(v, "/platform/drift"), loginLink(v, "/platform/organizations")
	strangers := loginLink(visitor{browser.Open(t), t, v.site, v.provider}, "/platform")
	for _, link := range []string{strings.Replace(mine, "state=", "state=X", 1), strangers} {
		v.provider.NextUser(nil)
		assert.Equal(t, http.StatusUnauthorized, v.Visit(link))
		assert.Contains(t, v.Text("main"), "not started in this browser")
		v.goToIssuer("/platform")
	}

	// Two tabs can be signing in at once, and each state works once.
	for link, path := range map[string]string{mine: "/platform/drift", second: "/platform/organizations"} {
		v.provider.NextUser(nil)
		require.Equal(t, http.StatusOK, v.Visit(link))
		assert.Equal(t, v.site.url+path, v.address())
		v.provider.NextUser(nil)
		assert.Equal(t, http.StatusUnauthorized, v.Visit(link))
	}
}

func sessionEnds(t *testing.T, v visitor) {
	expires := time.Now().Add(15 * time.Second)
	require.Equal(t, http.StatusOK, v.signIn("/platform/clusters", jwt.MapClaims{"exp": expires.Unix()}))
	ended := v.site.session.Load().Value
	time.Sleep(time.Until(expires))

	// A search that was typed meanwhile is not lost.
	v.provider.ForgetLogins()
	v.provider.NextUser(nil)
	v.Follow(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "routing"+kb.Enter))
	browser.Run(v.Tab, chromedp.WaitVisible(chromedp.CSS("#login")))
	require.Equal(t, http.StatusOK, v.Click("#login"))
	assert.Equal(t, []string{"routing"}, clusterNames(v.Tab))
	v.signOut()
	assert.False(t, v.admittedWith(ended))
}
