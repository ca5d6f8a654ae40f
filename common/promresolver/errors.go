package promresolver

import (
	"context"
	"errors"
	"fmt"
)

// Kind is the cause of a failure.
type Kind string

// The causes that this package tells apart.
const (
	KindNoShoot        Kind = "no_shoot"        // no Shoot carries the cluster's id
	KindAmbiguousShoot Kind = "ambiguous_shoot" // several do
	KindNoMonitoring   Kind = "no_monitoring"   // no monitoring secret, or an incomplete one
	KindGarden         Kind = "garden"          // the garden API failed or refused
	KindRefusedURL     Kind = "refused_url"     // the guard refused the URL or its address
	KindUnreachable    Kind = "unreachable"     // no connection, or 403, 429 or 5xx
	KindTLS            Kind = "tls"             // an untrusted certificate
	KindTimeout        Kind = "timeout"         // the caller's deadline passed
	KindUnauthorized   Kind = "unauthorized"    // still 401 after reading the secret again
	KindBadResponse    Kind = "bad_response"    // an answer that cannot be used
)

// Error is a failure with its cause. Its text may quote a URL or the start of
// an answer: show it to operators, not to tenants.
type Error struct {
	Kind Kind
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// KindOf classifies an error from a Resolver or from one of its clients. It returns "" for nil.
func KindOf(err error) Kind {
	if typed, ok := errors.AsType[*Error](err); ok {
		return typed.Kind
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return KindTimeout
	default: // all that client_golang adds is a body that it could not decode
		return KindBadResponse
	}
}

func failure(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}
