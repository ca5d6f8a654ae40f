package promresolver

import (
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// connection sends client_golang's requests to one Prometheus.
type connection interface {
	// send returns the body of a 2xx answer, or an *Error.
	send(ctx context.Context, request *http.Request) (*http.Response, []byte, error)
	describe(ctx context.Context) (Endpoint, error)
}

// apiClient is client_golang's api.Client. It stands in for that library's own,
// which reads without bound and follows redirects. Since it returns no response
// with an error, the library does not repeat a refused POST as a GET either.
type apiClient struct {
	connection connection
	answers    answerBudget
	owner      string
}

// URL returns only the path: the host is known once the secret has been read.
func (apiClient) URL(path string, args map[string]string) *url.URL {
	for name, value := range args {
		path = strings.ReplaceAll(path, ":"+name, value)
	}
	return &url.URL{Path: path}
}

func (c apiClient) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	if allowanceIn(ctx) == nil { // the caller is not Target.Read
		a := &allowance{budget: c.answers, owner: c.owner, limit: MaxResponseBytes}
		defer a.close()
		ctx = withAllowance(ctx, a)
	}
	return c.connection.send(ctx, request)
}

// addressed returns a copy of the request, with a fresh body, below base.
func addressed(ctx context.Context, request *http.Request, base *url.URL) (*http.Request, error) {
	sent := request.Clone(ctx)
	sent.URL.Scheme = base.Scheme
	sent.URL.Host = base.Host
	sent.URL.Path = base.Path + request.URL.Path
	if request.GetBody == nil {
		return sent, nil
	}
	var err error
	sent.Body, err = request.GetBody()
	return sent, err
}

// connectionError marks a failure below HTTP, which a new URL or CA may mend.
type connectionError struct{ error }

func (e connectionError) Unwrap() error { return e.error }

// exchange makes one request. A bare RoundTripper follows no redirect.
func exchange(transport http.RoundTripper, request *http.Request, redact redactor) (*http.Response, []byte, error) {
	ctx, abort := context.WithCancelCause(request.Context())
	defer abort(nil)
	request = request.WithContext(ctx)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, nil, transportFailure(request, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, nil, statusFailure(request.URL.Host, response, redact)
	}

	body, err := allowanceIn(ctx).read(ctx, request.URL.Host, response.Body, abort)
	if err == nil { // a server that sees us give up may end its body early, and that looks like a whole one
		err = ctx.Err()
	}
	switch _, refused := errors.AsType[*Error](err); {
	case refused:
		return nil, nil, err
	case err != nil && undecodable(err):
		return nil, nil, failure(KindBadResponse, "%s sent a broken compressed body: %w", request.URL.Host, err)
	case err != nil:
		return nil, nil, transportFailure(request, err)
	}
	return response, body, nil
}

func undecodable(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return corrupt || errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum)
}

func transportFailure(request *http.Request, err error) error {
	host := request.URL.Host
	if refusal, ok := errors.AsType[*Error](err); ok {
		return &Error{Kind: refusal.Kind, Err: connectionError{refusal.Err}}
	}
	if ended := request.Context().Err(); ended != nil {
		if errors.Is(context.Cause(request.Context()), errStalled) {
			ended = errStalled
		}
		return failure(KindTimeout, "%s did not answer in time: %w", host, ended)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failure(KindTLS, "connect to %s: %w", host, connectionError{err})
	}
	return failure(KindUnreachable, "connect to %s: %w", host, connectionError{err})
}
