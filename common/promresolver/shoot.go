package promresolver

import (
	"context"
	"errors"
	"net/http"
)

// shootConnection reaches a shoot's own Prometheus.
type shootConnection struct {
	credentials *credentials
	pool        *connectionPool
	hosts       hostRule
}

func (c shootConnection) send(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	cached, err := c.credentials.get(ctx)
	if err != nil {
		return nil, nil, err
	}
	response, body, err := c.attempt(ctx, request, cached)
	_, connectionFailed := errors.AsType[connectionError](err)
	if !connectionFailed && KindOf(err) != KindUnauthorized {
		return response, body, err
	}

	renewed, renewErr := c.credentials.renew(ctx, cached)
	switch {
	case renewed != nil:
		return c.attempt(ctx, request, renewed)
	case renewErr == nil, connectionFailed && KindOf(renewErr) == KindGarden:
		return nil, nil, err
	default:
		return nil, nil, renewErr
	}
}

// attempt falls back to the previous login, until the ingress accepts the new one or refuses both.
func (c shootConnection) attempt(ctx context.Context, request *http.Request, e *endpoint) (*http.Response, []byte, error) {
	// The URL is cached for hours, and its Seed may have gone since. The secret may then have a new one.
	if err := c.hosts.admit(ctx, e.url.Hostname()); err != nil {
		return nil, nil, connectionError{err}
	}
	previous := e.previous.Load()
	response, body, err := c.sendAs(ctx, request, e, e.login)
	if previous != nil && KindOf(err) == KindUnauthorized {
		response, body, err = c.sendAs(ctx, request, e, *previous)
		if KindOf(err) == KindUnauthorized {
			e.previous.Store(nil)
		}
	} else if err == nil {
		e.previous.Store(nil)
	}
	return response, body, err
}

func (c shootConnection) sendAs(ctx context.Context, request *http.Request, e *endpoint, as login) (*http.Response, []byte, error) {
	request, err := addressed(ctx, request, e.url)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Basic "+as.basicAuth())
	transport, done := c.pool.use(e)
	defer done()
	return exchange(transport, request, e.redact)
}

func (c shootConnection) describe(ctx context.Context) (Endpoint, error) {
	cached, err := c.credentials.get(ctx)
	if err != nil {
		return Endpoint{}, err
	}
	return Endpoint{URL: cached.url.String(), HasShootCA: cached.shootCA != ""}, nil
}
