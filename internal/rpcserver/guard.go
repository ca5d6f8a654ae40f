package rpcserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fleetview-dev/fleetview/internal/database"
)

// guard is the interceptor that sets the deadline and hides errors.
type guard struct {
	logger  *slog.Logger
	timeout time.Duration
}

func (g guard) WrapUnary(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
		ctx, cancel := context.WithTimeout(ctx, g.timeout)
		defer cancel()
		response, err := next(ctx, request)
		if err != nil {
			return nil, SanitizeError(ctx, g.logger, request.Spec().Procedure, err)
		}
		return response, nil
	}
}

func (g guard) WrapStreamingHandler(next connect.StreamingHandlerFunc) connect.StreamingHandlerFunc {
	return func(ctx context.Context, stream connect.StreamingHandlerConn) error {
		if err := next(ctx, stream); err != nil {
			return SanitizeError(ctx, g.logger, stream.Spec().Procedure, err)
		}
		return nil
	}
}

func (guard) WrapStreamingClient(next connect.StreamingClientFunc) connect.StreamingClientFunc {
	return next
}

func panicAsError(_ context.Context, _ connect.Spec, _ http.Header, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}

// SanitizeError returns what a caller may learn of err, and logs what it holds back.
// HandlerOptions applies it to every handler; pages and request gates call it themselves.
func SanitizeError(ctx context.Context, logger *slog.Logger, operation string, err error) *connect.Error {
	if meant, ok := errors.AsType[*connect.Error](err); ok && safeToExpose(meant) {
		return meant
	}
	code := connect.CodeInternal
	message := "internal error; the service's log says why"
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return connect.NewError(connect.CodeCanceled, errors.New("the request was canceled"))
	case !unreachable(err) && (ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded)):
		code = connect.CodeDeadlineExceeded
		message = "the request took too long"
	case unreachable(err) || interrupted(err):
		code = connect.CodeUnavailable
		message = "the service is unavailable; try again shortly"
	}
	logger.ErrorContext(ctx, "request failed", "operation", operation, "error", err)
	return connect.NewError(code, errors.New(message))
}

func safeToExpose(err *connect.Error) bool {
	_, refused := errors.AsType[*pgconn.PgError](err)
	return !refused && !unreachable(err) && err.Code() != connect.CodeInternal && err.Code() != connect.CodeUnknown
}

// unreachable recognizes a database that refuses connections, for whatever reason, or does not answer at all.
func unreachable(err error) bool {
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	return refused || errors.Is(err, database.ErrNoAnswer)
}

// interrupted recognizes a database that went away during a request, ran out of something, or was told to stop.
func interrupted(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.ContainsFunc([]string{"08", "53", "57", "58"}, func(class string) bool { return strings.HasPrefix(refusal.Code, class) })
	}
	_, cut := errors.AsType[*net.OpError](err)
	return cut || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed)
}
