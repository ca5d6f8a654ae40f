package rpcserver_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/fleetview-dev/fleetview/internal/rpcserver"
)

type text = wrapperspb.StringValue

// call runs handle as a unary and as a streaming method, and returns the log and both errors.
func call(t *testing.T, timeout time.Duration, message string, handle func(context.Context) error) (log string, unary, stream error) {
	var logged strings.Builder
	options := rpcserver.HandlerOptions(slog.New(slog.NewTextHandler(&logged, nil)), timeout)
	mux := http.NewServeMux()
	mux.Handle("/test/Unary", connect.NewUnaryHandlerSimple("/test/Unary", func(ctx context.Context, request *text) (*text, error) {
		return request, handle(ctx)
	}, options))
	mux.Handle("/test/Stream", connect.NewServerStreamHandlerSimple("/test/Stream", func(ctx context.Context, _ *text, _ *connect.ServerStream[text]) error {
		return handle(ctx)
	}, options))
	server := httptest.NewServer(rpcserver.LimitBody(mux))
	client := func(method string) *connect.Client[text, text] {
		return connect.NewClient[text, text](server.Client(), server.URL+"/test/"+method, connect.WithSendGzip())
	}

	_, unary = client("Unary").CallUnary(t.Context(), connect.NewRequest(wrapperspb.String(message)))
	responses, err := client("Stream").CallServerStream(t.Context(), connect.NewRequest(wrapperspb.String(message)))
	require.NoError(t, err)
	require.False(t, responses.Receive())
	stream = responses.Err()
	require.NoError(t, responses.Close())
	server.Close()
	return logged.String(), unary, stream
}

func TestOnlyErrorsMeantForCallersReachThem(t *testing.T) {
	const private = "a private detail"
	for name, c := range map[string]struct {
		fail func() error
		want connect.Code
	}{
		"plain":      {func() error { return errors.New(private) }, connect.CodeInternal},
		"panic":      {func() error { panic(private) }, connect.CodeInternal},
		"internal":   {func() error { return connect.NewError(connect.CodeInternal, errors.New(private)) }, connect.CodeInternal},
		"mislabeled": {func() error { return connect.NewError(connect.CodeNotFound, &pgconn.PgError{Message: private}) }, connect.CodeInternal},
		"shutdown":   {func() error { return &pgconn.PgError{Code: "57P01", Message: private} }, connect.CodeUnavailable},
		"cut":        {func() error { return fmt.Errorf("%s: %w", private, io.ErrUnexpectedEOF) }, connect.CodeUnavailable},
		"deadline":   {func() error { return fmt.Errorf("%s: %w", private, context.DeadlineExceeded) }, connect.CodeDeadlineExceeded},
	} {
		log, unary, stream := call(t, time.Minute, "", func(context.Context) error { return c.fail() })
		for _, err := range []error{unary, stream} {
			require.Equal(t, c.want, connect.CodeOf(err), name)
			assert.NotContains(t, err.Error(), private, name)
		}
		assert.Equal(t, 2, strings.Count(log, private), name)
	}

	log, unary, stream := call(t, time.Minute, "", func(context.Context) error {
		return connect.NewError(connect.CodeNotFound, errors.New("no such thing"))
	})
	require.EqualError(t, unary, "not_found: no such thing")
	require.EqualError(t, stream, "not_found: no such thing")
	assert.Empty(t, log)
}

func TestOnlyUnaryCallsHaveADeadline(t *testing.T) {
	_, unary, stream := call(t, time.Millisecond, "", func(ctx context.Context) error {
		if _, limited := ctx.Deadline(); limited {
			<-ctx.Done()
		}
		return ctx.Err()
	})
	assert.Equal(t, connect.CodeDeadlineExceeded, connect.CodeOf(unary))
	assert.NoError(t, stream)
}

func TestARequestIsMeasuredUnpacked(t *testing.T) {
	_, unary, stream := call(t, time.Minute, strings.Repeat("a", rpcserver.MaxRequestBytes+1), func(context.Context) error { return nil })
	assert.Equal(t, connect.CodeResourceExhausted, connect.CodeOf(unary))
	assert.Equal(t, connect.CodeResourceExhausted, connect.CodeOf(stream))
}

func TestCORS(t *testing.T) {
	const origin = "https://console.example.com"
	allowed, next := []string{origin}, http.NotFoundHandler()
	for name, c := range map[string]struct {
		handler                     http.Handler
		from, headers               string
		wantOrigin, wantCredentials string
	}{
		"anonymous":            {rpcserver.AnonymousCORS(allowed, next), origin, "content-type", origin, ""},
		"anonymous with token": {rpcserver.AnonymousCORS(allowed, next), origin, "authorization", "", ""},
		"credentialed":         {rpcserver.CredentialedCORS(allowed, next, "Fun-Organization"), origin, "authorization,fun-organization", origin, "true"},
		"another origin":       {rpcserver.CredentialedCORS(allowed, next), "https://other.example.com", "content-type", "", ""},
		"no origins":           {rpcserver.CredentialedCORS(nil, next), origin, "content-type", "", ""},
	} {
		preflight, response := httptest.NewRequestWithContext(t.Context(), http.MethodOptions, "/", nil), httptest.NewRecorder()
		preflight.Header = http.Header{"Origin": {c.from}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {c.headers}}
		c.handler.ServeHTTP(response, preflight)
		assert.Equal(t, c.wantOrigin, response.Header().Get("Access-Control-Allow-Origin"), name)
		assert.Equal(t, c.wantCredentials, response.Header().Get("Access-Control-Allow-Credentials"), name)
	}
}
