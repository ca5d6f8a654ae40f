package rpcserver

import (
	"net/http"
	"time"

	connectcors "connectrpc.com/cors"
	"github.com/rs/cors"
)

const preflightLifetime = 2 * time.Hour

// AnonymousCORS lets pages on the origins call next, never with credentials.
func AnonymousCORS(origins []string, next http.Handler) http.Handler {
	return withCORS(cors.Options{AllowedOrigins: origins}, next)
}

// CredentialedCORS lets pages on the origins call next with their cookies, an
// Authorization header, and the other headers that are named.
func CredentialedCORS(origins []string, next http.Handler, headers ...string) http.Handler {
	return withCORS(cors.Options{
		AllowedOrigins:   origins,
		AllowCredentials: true,
		AllowedHeaders:   append([]string{"Authorization"}, headers...),
	}, next)
}

func withCORS(options cors.Options, next http.Handler) http.Handler {
	// The library would take an empty list to mean every origin.
	if len(options.AllowedOrigins) == 0 {
		return next
	}
	options.AllowedMethods = connectcors.AllowedMethods()
	options.AllowedHeaders = append(options.AllowedHeaders, connectcors.AllowedHeaders()...)
	options.ExposedHeaders = connectcors.ExposedHeaders()
	options.MaxAge = int(preflightLifetime.Seconds())
	return cors.New(options).Handler(next)
}
