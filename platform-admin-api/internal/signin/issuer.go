package signin

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"
)

const (
	requestTimeout = 10 * time.Second
	// rediscoverAfter bounds how long a withdrawn key is trusted. A new key is fetched when a token first names it.
	rediscoverAfter = 10 * time.Minute
)

// issuer is the OpenID Connect provider. It is first asked when somebody needs it.
type issuer struct {
	settings Settings
	logger   *slog.Logger
	client   *http.Client

	flight singleflight.Group
	known  atomic.Pointer[discovery]
	// proven are the newest keys that have verified a token.
	proven atomic.Pointer[oidc.RemoteKeySet]
}

// discovery is what the issuer said of itself.
type discovery struct {
	at       time.Time
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
}

func (i *issuer) discovered() (*discovery, error) {
	if known := i.known.Load(); known != nil && time.Since(known.at) < rediscoverAfter {
		return known, nil
	}
	_, _, _ = i.flight.Do("", func() (any, error) {
		found, err := i.discover()
		if err != nil {
			i.logger.Error("OpenID Connect discovery failed", "issuer", i.settings.IssuerURL, "error", err)
			// The keys that we have keep tokens working while the issuer is away.
			if known := i.known.Load(); known != nil {
				found = &discovery{at: time.Now(), oauth: known.oauth, verifier: known.verifier}
			}
		}
		i.known.Store(found)
		return nil, nil
	})
	if known := i.known.Load(); known != nil {
		return known, nil
	}
	return nil, ErrIssuerDown
}

func (i *issuer) discover() (*discovery, error) {
	// Others wait for this too, so no caller's context may end it. The client has a timeout.
	ctx, name := oidc.ClientContext(context.Background(), i.client), string(i.settings.IssuerURL)
	provider, err := oidc.NewProvider(ctx, name)
	if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok && strings.TrimRight(other.Discovered, "/") == strings.TrimRight(name, "/") {
		name = other.Discovered
		provider, err = oidc.NewProvider(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	var offers struct {
		Scopes     []string `json:"scopes_supported"`
		Keys       string   `json:"jwks_uri"`
		Algorithms []string `json:"id_token_signing_alg_values_supported"`
	}
	if err := provider.Claims(&offers); err != nil {
		return nil, err
	}

	// Some issuers put the groups into a token only on request, and others refuse a scope that they do not know.
	scopes := []string{oidc.ScopeOpenID}
	for _, scope := range []string{"profile", "email", "groups", i.settings.GroupsClaim} {
		if (offers.Scopes == nil || slices.Contains(offers.Scopes, scope)) && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	// Whoever knows a shared key can sign with it.
	algorithms := slices.DeleteFunc(offers.Algorithms, func(name string) bool { return name == "none" || strings.HasPrefix(name, "HS") })
	return &discovery{
		at: time.Now(),
		oauth: oauth2.Config{
			ClientID: i.settings.ClientID, ClientSecret: string(i.settings.ClientSecret),
			Endpoint: provider.Endpoint(), RedirectURL: string(i.settings.RedirectURL), Scopes: scopes,
		},
		verifier: oidc.NewVerifier(name, keySet{oidc.NewRemoteKeySet(ctx, offers.Keys), &i.proven},
			&oidc.Config{ClientID: i.settings.ClientID, SupportedSigningAlgs: algorithms}),
	}, nil
}

// verify checks an ID token's signature, issuer, audience and expiry.
func (i *issuer) verify(ctx context.Context, signed string) (*oidc.IDToken, error) {
	known, err := i.discovered()
	if err != nil {
		return nil, err
	}
	var keysErr error
	idToken, err := known.verifier.Verify(context.WithValue(ctx, keysErrKey{}, &keysErr), signed)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, errors.New("the token has expired: sign in again")
	}
	switch {
	case keysErr != nil:
		i.logger.Error("reading the issuer's keys failed", "issuer", i.settings.IssuerURL, "error", keysErr)
		return nil, ErrIssuerDown
	case err != nil:
		// The library's message quotes the token, which nobody has vouched for.
		i.logger.Info("refused an ID token", "error", err)
		return nil, errors.New("the token is no ID token that our issuer has signed for this service (check its iss and aud)")
	}
	return idToken, nil
}

// keySet tells keys that could not be fetched from a bad signature. The verifier turns both into text.
type keySet struct {
	fresh  *oidc.RemoteKeySet
	proven *atomic.Pointer[oidc.RemoteKeySet]
}

type keysErrKey struct{}

func (k keySet) VerifySignature(ctx context.Context, signed string) ([]byte, error) {
	payload, err := k.fresh.VerifySignature(ctx, signed)
	if err == nil {
		k.proven.Store(k.fresh)
	}
	if errors.Unwrap(err) == nil { // only the failure to fetch has a cause
		return payload, err
	}
	if older := k.proven.Load(); older != nil && older != k.fresh {
		if payload, err := older.VerifySignature(ctx, signed); err == nil {
			return payload, nil
		}
	}
	if report, ok := ctx.Value(keysErrKey{}).(*error); ok {
		*report = err
	}
	return nil, err
}
