package signin

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

// minSecretLength is against guessing: whoever has one cookie can try secrets offline.
const minSecretLength = 16

// Settings are those of both ways to sign in. Embed it.
type Settings struct {
	JWTSecret             settings.Secret `env:"JWT_SECRET" help:"the secret with which Fundament signs its staff tokens; without it, only OpenID Connect admits anybody"`
	AcceptMissingAudience bool            `env:"STAFF_ACCEPT_MISSING_AUDIENCE" envDefault:"false" help:"true or false: whether to admit a staff token without an audience, as older Fundament releases mint it"`

	IssuerURL     exactURL        `env:"OIDC_ISSUER_URL" help:"the OpenID Connect issuer, such as https://login.example.com; turns that sign-in on"`
	ClientID      string          `env:"OIDC_CLIENT_ID" help:"our client's id at the issuer"`
	ClientSecret  settings.Secret `env:"OIDC_CLIENT_SECRET" help:"our client's secret; unset for a public client"`
	RedirectURL   exactURL        `env:"OIDC_REDIRECT_URL" help:"where the issuer sends staff back to, such as https://fleet.example.com/platform/callback"`
	AllowedGroups groupNames      `env:"OIDC_ALLOWED_GROUPS" help:"the groups whose members are staff, as ops,auditors or as [\"cn=ops,dc=example,dc=com\", \"auditors\"]"`
	GroupsClaim   string          `env:"OIDC_GROUPS_CLAIM" envDefault:"groups" help:"the claim that holds the groups, or a path to it such as realm_access.roles"`
	SessionSecret settings.Secret `env:"SESSION_SECRET" help:"16 or more random characters that sign the session cookie, the same on all replicas"`
}

// exactURL keeps a slash at its end, because an issuer compares both URLs letter by letter.
type exactURL string

func (u *exactURL) UnmarshalText(text []byte) error {
	*u = exactURL(text)
	return new(settings.URL).UnmarshalText(text)
}

var (
	plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)+/?$`)
	takenPath = regexp.MustCompile(`^/(livez|readyz|version|fleet\.v1\..*|platform(/(clusters.*|organizations.*|upgrades.*|usage.*|capacity|seeds.*|checks.*|availability.*|outages.*|events.*|drift|sign-in|sign-out|signed-out|style\.css)?)?)$`)
)

// Validate names all that OpenID Connect still needs, once any of its settings is there.
func (s Settings) Validate() error {
	if s.IssuerURL == "" && s.ClientID == "" && s.ClientSecret == "" && s.RedirectURL == "" && s.AllowedGroups == nil {
		if s.JWTSecret == "" {
			return errors.New("nobody could sign in, because OIDC_ISSUER_URL is not set and JWT_SECRET is not set: " +
				"set the first for OpenID Connect, or the second for Fundament's staff tokens")
		}
		return nil
	}

	var faults []error
	need := func(met bool, name, what string) {
		if !met {
			faults = append(faults, fmt.Errorf("OpenID Connect needs %s: %s", name, what))
		}
	}
	redirect, _ := url.Parse(string(s.RedirectURL)) // exactURL has parsed it
	path := cmp.Or(redirect.Path, "/")
	need(s.IssuerURL != "", "OIDC_ISSUER_URL", "the issuer's URL")
	need(s.ClientID != "", "OIDC_CLIENT_ID", "our client's id at the issuer")
	need(plainPath.MatchString(path) && !takenPath.MatchString(path), "OIDC_REDIRECT_URL",
		"this service's address with a path that is no page, such as https://fleet.example.com/platform/callback")
	need(len(s.AllowedGroups) > 0, "OIDC_ALLOWED_GROUPS", "the groups that are staff, since every user of the issuer would otherwise see the whole fleet")
	need(len(s.SessionSecret) >= minSecretLength, "SESSION_SECRET", fmt.Sprintf("at least %d random characters, as from `openssl rand -hex 32`", minSecretLength))
	return errors.Join(faults...)
}
