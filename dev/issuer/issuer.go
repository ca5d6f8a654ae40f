// Package issuer is an OpenID Connect provider for tests: mockoidc, behind a login that it remembers.
package issuer

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/process"
)

// Group and Email are those of the usual user, who is staff.
const (
	Group = "operators"
	Email = "staff@example.com"
)

// Issuer is a running provider.
type Issuer struct {
	t      testing.TB
	mock   *mockoidc.MockOIDC
	habits Habits

	mutex sync.Mutex // mockoidc has no lock of its own
	// down is the start of the paths that fail, if any do.
	down string
	// nextUser has the changes to the claims of the next login.
	nextUser jwt.MapClaims
	// logins are the issuer's own sessions, by their cookies.
	logins     map[string]user
	loginCount int
}

// Start runs one until the test ends. Its host is localhost, which browsers take for another site than 127.0.0.1.
func Start(t testing.TB) *Issuer { return StartWith(t, Habits{}) }

// StartWith is Start for an issuer with habits.
func StartWith(t testing.TB, habits Habits) *Issuer {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	require.NoError(t, err)
	i := &Issuer{t: t, mock: mock, habits: habits, logins: map[string]user{}}
	mock.CodeChallengeMethodsSupported = []string{"S256"}
	require.NoError(t, mock.AddMiddleware(i.front))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, mock.Start(listener, nil))
	mock.Server.Addr = strings.Replace(mock.Server.Addr, "127.0.0.1", "localhost", 1)
	t.Cleanup(func() { require.NoError(t, mock.Server.Close()) })
	return i
}

func (i *Issuer) front(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.mutex.Lock()
		defer i.mutex.Unlock()
		switch {
		case i.down != "" && strings.HasPrefix(r.URL.Path, i.down):
			http.Error(w, "down", http.StatusBadGateway)
		case r.URL.Path == mockoidc.DiscoveryEndpoint:
			i.discover(w, r, next)
		case r.URL.Path == mockoidc.AuthorizationEndpoint:
			i.authorize(w, r, next)
		case r.URL.Path == mockoidc.TokenEndpoint && i.habits.ClientMethod != "":
			i.redeem(w, r, next)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// Env has the staff API's settings for this issuer, with more on top.
func (i *Issuer) Env(site string, more process.Env) process.Env {
	env := process.Env{
		"OIDC_ISSUER_URL": i.mock.Issuer(), "OIDC_CLIENT_ID": i.mock.ClientID, "OIDC_CLIENT_SECRET": i.mock.ClientSecret,
		"OIDC_REDIRECT_URL": site + "/platform/callback", "OIDC_ALLOWED_GROUPS": "auditors, " + Group,
		"SESSION_SECRET": "the session secret of the tests",
	}
	maps.Copy(env, more)
	return env
}

// SetDown makes every request fail, or ends that.
func (i *Issuer) SetDown(down bool) { i.fail(map[bool]string{true: "/"}[down]) }

// SetKeysDown makes only the request for the keys fail, until SetDown.
func (i *Issuer) SetKeysDown() { i.fail(mockoidc.JWKSEndpoint) }

func (i *Issuer) fail(paths string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.down = paths
}

// RotateKey replaces the signing key.
func (i *Issuer) RotateKey() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(i.t, err)
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.mock.Keypair, err = mockoidc.NewKeypair(key)
	require.NoError(i.t, err)
}

// NextUser changes the claims of the next login. A nil value takes a claim out.
func (i *Issuer) NextUser(changes jwt.MapClaims) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.nextUser = changes
}

// ForgetLogins ends the issuer's own sessions.
func (i *Issuer) ForgetLogins() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	clear(i.logins)
}

// Token returns an ID token of the usual user, with changes as for NextUser.
func (i *Issuer) Token(changes jwt.MapClaims) string {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	signed, err := i.mock.Keypair.SignJWT(i.claims("", changes))
	require.NoError(i.t, err)
	return signed
}

func (i *Issuer) claims(nonce string, changes jwt.MapClaims) jwt.MapClaims {
	claims := jwt.MapClaims{
		"iss": i.mock.Issuer(), "aud": i.mock.ClientID, "sub": "subject", "exp": time.Now().Add(time.Hour).Unix(),
		"nonce": nonce, "email": Email, "groups": []string{"everybody", Group},
	}
	for name, value := range changes {
		claims[name] = value
		if value == nil {
			delete(claims, name)
		}
	}
	return claims
}

type user struct {
	issuer  *Issuer
	changes jwt.MapClaims
}

func (user) ID() string { return "subject" }

func (u user) Userinfo([]string) ([]byte, error) {
	claims := jwt.MapClaims{"sub": u.ID()}
	maps.Copy(claims, u.issuer.habits.Userinfo)
	return json.Marshal(claims)
}

func (u user) Claims(scopes []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := u.issuer.claims(base.Nonce, u.changes)
	if u.issuer.habits.GroupsOnRequest && !slices.Contains(scopes, "groups") {
		delete(claims, "groups")
	}
	return claims, nil
}

// Refusal is a change to the claims that must get nothing, with the HTTP status and words of the reason.
type Refusal struct {
	Changes jwt.MapClaims
	Status  int
	Reason  string
}

// Refusals each differ in one way from the usual user.
func (i *Issuer) Refusals() map[string]Refusal {
	const (
		notOurs = "no ID token that our issuer has signed"
		noGroup = "in none of the groups"
	)
	both := []string{i.mock.ClientID, "another-client"}
	overage := jwt.MapClaims{
		"groups": nil, "_claim_names": jwt.MapClaims{"groups": "src1"},
		"_claim_sources": jwt.MapClaims{"src1": jwt.MapClaims{"endpoint": "https://graph.example.com/getMemberObjects"}},
	}
	return map[string]Refusal{
		"another client":               {jwt.MapClaims{"aud": both, "azp": "another-client"}, http.StatusUnauthorized, "another client"},
		"another client, for us alone": {jwt.MapClaims{"azp": "another-client"}, http.StatusUnauthorized, "another client"},
		"another's access token":       {jwt.MapClaims{"client_id": "another-client"}, http.StatusUnauthorized, "another client"},
		"too many groups":              {overage, http.StatusForbidden, "over 200 groups"},
		"too many groups, in short":    {jwt.MapClaims{"groups": nil, "hasgroups": true}, http.StatusForbidden, "over 200 groups"},
		"another group":                {jwt.MapClaims{"groups": []string{"everybody"}}, http.StatusForbidden, noGroup},
		"a similar group":              {jwt.MapClaims{"groups": []string{"Operators", "operators-2", "operator", ""}}, http.StatusForbidden, noGroup},
		"groups as objects":            {jwt.MapClaims{"groups": map[string]bool{Group: true}}, http.StatusForbidden, noGroup},
		"no groups":                    {jwt.MapClaims{"groups": nil}, http.StatusForbidden, "has no claim"},
		"another issuer":               {jwt.MapClaims{"iss": "https://other.example.com"}, http.StatusUnauthorized, notOurs},
		"another audience":             {jwt.MapClaims{"aud": "another-client"}, http.StatusUnauthorized, notOurs},
		"no audience":                  {jwt.MapClaims{"aud": nil}, http.StatusUnauthorized, notOurs},
		"expired":                      {jwt.MapClaims{"exp": time.Now().Add(-time.Minute).Unix()}, http.StatusUnauthorized, "expired"},
		"no expiry":                    {jwt.MapClaims{"exp": nil}, http.StatusUnauthorized, "expired"},
	}
}
