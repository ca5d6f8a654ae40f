package signin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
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
	offers   offers
	provider *oidc.Provider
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
				found = new(*known)
				found.at = time.Now()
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
	ctx := oidc.ClientContext(context.Background(), i.client)
	name := string(i.settings.IssuerURL)
	provider, err := oidc.NewProvider(ctx, name)
	if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok && strings.TrimRight(other.Discovered, "/") == strings.TrimRight(name, "/") {
		name = other.Discovered
		provider, err = oidc.NewProvider(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	var offered offers
	if err := provider.Claims(&offered); err != nil {
		return nil, err
	}
	oauth := oauth2.Config{ClientID: i.settings.ClientID, Endpoint: provider.Endpoint(), RedirectURL: string(i.settings.RedirectURL)}
	oauth.Endpoint.AuthStyle, oauth.ClientSecret = offered.clientMethod(string(i.settings.ClientSecret))
	verifier := oidc.NewVerifier(name, keySet{oidc.NewRemoteKeySet(ctx, offered.Keys), &i.proven},
		&oidc.Config{ClientID: i.settings.ClientID, SupportedSigningAlgs: offered.algorithms()})
	return &discovery{at: time.Now(), offers: offered, provider: provider, oauth: oauth, verifier: verifier}, nil
}

type verifiedToken struct {
	*oidc.IDToken
	claims
}

// verify checks an ID token's signature, issuer, audience, client and expiry.
func (i *issuer) verify(ctx context.Context, signed string) (*verifiedToken, error) {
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
	verified := &verifiedToken{IDToken: idToken}
	if err := idToken.Claims(&verified.claims); err != nil {
		return nil, errors.New("the token's claims cannot be read")
	}
	if verified.client() != "" && verified.client() != i.settings.ClientID {
		return nil, errors.New("the token was issued to another client (check its azp)")
	}
	return verified, nil
}

// addUserinfo adds to a token's claims, because some issuers tell the groups only there.
func (i *issuer) addUserinfo(ctx context.Context, known *discovery, access *oauth2.Token, to *verifiedToken) error {
	if known.provider.UserInfoEndpoint() == "" {
		return nil
	}
	var more claims
	info, err := known.provider.UserInfo(oidc.ClientContext(ctx, i.client), oauth2.StaticTokenSource(access))
	if err == nil {
		err = info.Claims(&more)
	}
	if err != nil {
		// The error's text may hold the issuer's whole answer, and that the access token.
		i.logger.Error("reading the userinfo failed", "error", strings.ReplaceAll(err.Error(), access.AccessToken, "[redacted]"))
		return fmt.Errorf("the token has no claim %q, and the issuer's userinfo cannot be read: %w", i.settings.GroupsClaim, ErrIssuerDown)
	}
	if info.Subject != to.Subject {
		return errors.New("the issuer's userinfo is about another user than its ID token: start again")
	}
	maps.Copy(to.claims, more)
	return nil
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
