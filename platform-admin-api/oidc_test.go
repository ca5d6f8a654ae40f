package main

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/issuer"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/token"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

const site = "https://fleet.example.com" // only named in redirects, which these tests do not follow

func serveWith(t *testing.T, provider *issuer.Issuer, more process.Env) *process.Process {
	t.Helper()
	env := provider.Env(site, more)
	env["DATABASE_URL"] = pgtest.New(t).URL(database.LoginStaffAPI)
	return process.Serve(t, "platform-admin-api", env)
}

type answer struct {
	status  int
	body    string
	cookies []*http.Cookie
}

func ask(t *testing.T, url, header, value string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set(header, value)
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, string(body), response.Cookies()}
}

const summaryPath = fleetv1connect.FleetServiceGetFleetSummaryProcedure + "?encoding=json&message=%7B%7D"

// expectOfBearer holds the API, a page and a download to the same answer.
func expectOfBearer(t *testing.T, service *process.Process, bearer string, status int, reason string) {
	t.Helper()
	for _, path := range []string{summaryPath, "/platform", "/platform/clusters.csv"} {
		got := ask(t, service.URL+path, "Authorization", "Bearer "+bearer)
		assert.Equal(t, status, got.status, "%s: %s", path, got.body)
		assert.Contains(t, got.body, reason, path)
	}
}

func TestAnIDTokenAsBearer(t *testing.T) {
	t.Parallel()
	provider := issuer.Start(t)
	service, good := serveWith(t, provider, nil), provider.Token(nil)
	expectOfBearer(t, service, good, http.StatusOK, "")
	expectOfBearer(t, service, provider.Token(jwt.MapClaims{"groups": issuer.Group}), http.StatusOK, "")
	client := provider.Env(site, nil)["OIDC_CLIENT_ID"]
	expectOfBearer(t, service, provider.Token(jwt.MapClaims{"aud": []string{"an-api", client}, "azp": client}), http.StatusOK, "")
	expectOfBearer(t, service, provider.Token(jwt.MapClaims{"aud": []string{"an-api", client}}), http.StatusUnauthorized, "several audiences")
	for name, refusal := range provider.Refusals() {
		t.Run(name, func(t *testing.T) {
			expectOfBearer(t, service, provider.Token(refusal.Changes), refusal.Status, refusal.Reason)
		})
	}

	claims := jwt.MapClaims{}
	_, parts, err := jwt.NewParser().ParseUnverified(good, claims)
	require.NoError(t, err)
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, claims).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)
	bySecret, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(provider.Env(site, nil)["OIDC_CLIENT_SECRET"]))
	require.NoError(t, err)
	strangers := strings.Split(provider.Token(jwt.MapClaims{"groups": nil}), ".")
	for _, forged := range []string{unsigned, bySecret, parts[0] + "." + parts[1] + "." + strangers[2], tokens.Staff(""), "nonsense"} {
		expectOfBearer(t, service, forged, http.StatusUnauthorized, "no ID token")
	}
	assert.Equal(t, http.StatusUnauthorized, ask(t, service.URL+summaryPath, "Cookie", "dcim_auth="+tokens.Staff("")).status)
	assert.NotContains(t, service.Output(), parts[1], "no token reaches the log")
}

func TestAGroupWithCommasInItsName(t *testing.T) {
	t.Parallel()
	const ops = "cn=ops,ou=groups,dc=example,dc=com"
	provider := issuer.Start(t)
	service := serveWith(t, provider, process.Env{"OIDC_ALLOWED_GROUPS": `["` + ops + `", "Auditors, Europe"]`})
	for group, status := range map[string]int{
		ops: http.StatusOK, "Auditors, Europe": http.StatusOK,
		"ou=groups": http.StatusForbidden, "cn=ops": http.StatusForbidden, "Europe": http.StatusForbidden,
	} {
		expectOfBearer(t, service, provider.Token(jwt.MapClaims{"groups": []string{group}}), status, "")
	}
	for _, unclear := range []string{ops, `auditors, CN=Doe\, Jane,OU=staff`, "[" + ops + "]", `["ops", ""]`, `["ops", null]`} {
		result := process.Exec(t, "platform-admin-api", provider.Env(site, process.Env{"DATABASE_URL": "postgres://127.0.0.1:1/unused", "OIDC_ALLOWED_GROUPS": unclear}))
		assert.Equal(t, 1, result.ExitCode, unclear)
		assert.Regexp(t, `OIDC_ALLOWED_GROUPS: .*JSON array.*\[\\?"cn=ops,dc=example,dc=com`, result.Stderr)
	}
}

func TestOnlyABrowserIsSentToTheIssuer(t *testing.T) {
	t.Parallel()
	service := serveWith(t, issuer.Start(t), nil)
	for _, path := range []string{"/platform/usage.csv", "/platform/usage"} {
		script := ask(t, service.URL+path, "Accept", "*/*")
		assert.Equal(t, http.StatusUnauthorized, script.status)
		assert.Equal(t, "No token: send a machine's token or the issuer's ID token as \"Authorization: Bearer\".\n", script.body)
		assert.Equal(t, http.StatusFound, ask(t, service.URL+path, "Accept", "text/html,*/*;q=0.8").status)
	}
}

func TestFundamentsTokensWorkBesideOpenIDConnect(t *testing.T) {
	t.Parallel()
	provider := issuer.Start(t)
	service := serveWith(t, provider, process.Env{"JWT_SECRET": "a secret", "OIDC_GROUPS_CLAIM": "roles"})
	expectOfBearer(t, service, provider.Token(jwt.MapClaims{"roles": []string{"auditors"}}), http.StatusOK, "")
	expectOfBearer(t, service, provider.Token(nil), http.StatusForbidden, "roles")

	provider.SetDown(true)
	expectOfBearer(t, service, tokens.Staff("a secret"), http.StatusOK, "")
	assert.Equal(t, http.StatusOK, ask(t, service.URL+"/platform", "Cookie", "dcim_auth="+tokens.Staff("a secret")).status)
	for _, bad := range tokens.Invalid("a secret", token.Staff) {
		expectOfBearer(t, service, bad.Token, http.StatusUnauthorized, "")
		assert.Equal(t, http.StatusUnauthorized, ask(t, service.URL+summaryPath, "Cookie", "dcim_auth="+bad.Token).status, bad.Name)
	}
}

func TestAnIssuersOutageAndNewKeyNeedNoRestart(t *testing.T) {
	t.Parallel()
	provider := issuer.Start(t)
	provider.SetDown(true)
	service, first := serveWith(t, provider, nil), provider.Token(nil)
	assert.Equal(t, http.StatusOK, ask(t, service.URL+"/readyz", "Accept", "*/*").status)
	expectOfBearer(t, service, first, http.StatusServiceUnavailable, "cannot be reached")
	assert.Equal(t, http.StatusServiceUnavailable, ask(t, service.URL+"/platform", "Accept", "text/html").status)

	provider.SetDown(false)
	expectOfBearer(t, service, first, http.StatusOK, "")
	provider.SetDown(true)
	expectOfBearer(t, service, first, http.StatusOK, "")
	provider.RotateKey()
	expectOfBearer(t, service, provider.Token(nil), http.StatusServiceUnavailable, "cannot be reached")

	provider.SetDown(false)
	require.Eventually(t, func() bool {
		return ask(t, service.URL+summaryPath, "Authorization", "Bearer "+provider.Token(nil)).status == http.StatusOK
	}, time.Minute, 50*time.Millisecond)
	expectOfBearer(t, service, first, http.StatusUnauthorized, "no ID token")
}

func TestOnHTTPSNoOtherHostCanSetOurCookies(t *testing.T) {
	t.Parallel()
	got := ask(t, serveWith(t, issuer.Start(t), nil).URL+"/platform/clusters?query="+strings.Repeat("long", 2000), "Accept", "text/html")
	require.Equal(t, http.StatusFound, got.status)
	require.Len(t, got.cookies, 1)
	assert.Regexp(t, `^__Host-[^;]+; Path=/; Max-Age=\d+; HttpOnly; Secure; SameSite=Lax$`, got.cookies[0].String())
	assert.Less(t, len(got.cookies[0].String()), 4096, "a browser drops a larger one")
}

func TestIncompleteSignInSettingsAreNamed(t *testing.T) {
	t.Parallel()
	provider := issuer.Start(t)
	for _, wrong := range [][2]string{
		{"OIDC_ISSUER_URL", ""}, {"OIDC_ISSUER_URL", "login.example.com"}, {"OIDC_CLIENT_ID", ""},
		{"OIDC_ALLOWED_GROUPS", ""}, {"OIDC_ALLOWED_GROUPS", " , "}, {"OIDC_ALLOWED_GROUPS", "[]"}, {"SESSION_SECRET", ""}, {"SESSION_SECRET", "hunter2"},
		{"OIDC_REDIRECT_URL", ""}, {"OIDC_REDIRECT_URL", site}, {"OIDC_REDIRECT_URL", site + "/platform"}, {"OIDC_REDIRECT_URL", site + "/{id}"},
	} {
		result := process.Exec(t, "platform-admin-api", provider.Env(site, process.Env{"DATABASE_URL": "postgres://127.0.0.1:1/unused", "JWT_SECRET": "a secret", wrong[0]: wrong[1]}))
		assert.Equal(t, 1, result.ExitCode, wrong)
		assert.Contains(t, result.Stderr, wrong[0])
		assert.NotContains(t, result.Stderr, "hunter2")
	}
	neither := process.Exec(t, "platform-admin-api", process.Env{"DATABASE_URL": "postgres://127.0.0.1:1/unused"})
	assert.Equal(t, 1, neither.ExitCode)
	assert.Regexp(t, "OIDC_ISSUER_URL.*JWT_SECRET", neither.Stderr)
}
