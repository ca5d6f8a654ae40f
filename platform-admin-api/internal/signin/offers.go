package signin

import (
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// offers is what an issuer's discovery says that it supports. Our client may be allowed less.
type offers struct {
	Keys          string   `json:"jwks_uri"`
	Algorithms    []string `json:"id_token_signing_alg_values_supported"`
	Scopes        []string `json:"scopes_supported"`
	ClientMethods []string `json:"token_endpoint_auth_methods_supported"`
	Prompts       []string `json:"prompt_values_supported"`
}

// algorithms leaves out those with a shared key, because whoever knows that can sign with it.
func (o offers) algorithms() []string {
	return slices.DeleteFunc(slices.Clone(o.Algorithms), func(name string) bool { return name == "none" || strings.HasPrefix(name, "HS") })
}

// scopeChoices returns what to ask for, best first. Some issuers put the groups into a token only on request,
// and others refuse a sign-in because of one scope, without saying which.
func (o offers) scopeChoices(groupsClaim string) (choices []string) {
	for _, wanted := range [][]string{
		{"profile", "email", "groups", groupsClaim},
		{"profile", "email", groupsClaim},
		{"profile", "email", "groups"},
		{"profile", "email"},
		{groupsClaim},
		{},
	} {
		scopes := []string{oidc.ScopeOpenID}
		for _, scope := range wanted {
			offered := o.Scopes == nil || slices.Contains(o.Scopes, scope)
			if offered && !slices.Contains(scopes, scope) {
				scopes = append(scopes, scope)
			}
		}
		choice := strings.Join(scopes, " ")
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	return choices
}

// clientMethod returns how to name our client, and the secret to send. Left to itself, the library
// tries one way after the other, and some issuers let the first try spend the code.
func (o offers) clientMethod(secret string) (oauth2.AuthStyle, string) {
	basic := slices.Contains(o.ClientMethods, "client_secret_basic")
	post := slices.Contains(o.ClientMethods, "client_secret_post")
	switch {
	case secret == "", !basic && !post && slices.Contains(o.ClientMethods, "none"):
		return oauth2.AuthStyleInParams, ""
	case post && !basic:
		return oauth2.AuthStyleInParams, secret
	case basic && !post:
		return oauth2.AuthStyleInHeader, secret
	default:
		return oauth2.AuthStyleAutoDetect, secret
	}
}

// accountPrompt makes the issuer ask who is signing in, although it remembers somebody. Every issuer must support login.
func (o offers) accountPrompt() string {
	if slices.Contains(o.Prompts, "select_account") {
		return "select_account"
	}
	return "login"
}
