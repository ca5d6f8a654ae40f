// Package rpcserver holds what every Connect service of ours has in common: limits,
// validation, errors that give nothing away, reflection and CORS.
package rpcserver

import (
	"log/slog"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"connectrpc.com/grpcreflect"
	"connectrpc.com/validate"
)

const (
	// MaxRequestBytes caps a request's message, unpacked.
	MaxRequestBytes = 64 << 10

	compressMinBytes = 1 << 10
	bodyTimeout      = 30 * time.Second
)

// HandlerOptions limits a request's size and a unary call's time, and checks
// requests against their protovalidate rules. Streams get no deadline.
//
// A handler returns a *connect.Error for what its caller may read. Any other
// error, and a panic, is logged and answered with a general message.
// To authenticate, add connect.WithRequestGate, which runs before all of this.
func HandlerOptions(logger *slog.Logger, timeout time.Duration) connect.HandlerOption {
	return connect.WithHandlerOptions(
		connect.WithReadMaxBytes(MaxRequestBytes),
		connect.WithCompressMinBytes(compressMinBytes),
		connect.WithInterceptors(guard{logger: logger, timeout: timeout}),
		connect.WithRecover(panicAsError),
		connect.WithInterceptors(validate.NewInterceptor()),
	)
}

// Reflect serves both versions of gRPC reflection for the named services.
func Reflect(mux *http.ServeMux, services []string, options ...connect.HandlerOption) {
	reflector := grpcreflect.NewStaticReflector(services...)
	options = append([]connect.HandlerOption{connect.WithReadMaxBytes(MaxRequestBytes)}, options...)
	mux.Handle(grpcreflect.NewHandlerV1(reflector, options...))
	mux.Handle(grpcreflect.NewHandlerV1Alpha(reflector, options...))
}

// LimitBody bounds the time and the bytes that a client may spend on sending a
// request. Connect reads a unary request before any option of ours can set a deadline.
func LimitBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Without a body, HTTP/1 would apply the deadline to its watch for a closed connection.
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // net/http's writers all support it
			r.Body = http.MaxBytesReader(w, r.Body, 4*MaxRequestBytes)
		}
		next.ServeHTTP(w, r)
	})
}
