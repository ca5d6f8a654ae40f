// Package api serves the Connect services of organization.v1.
package api

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/rpcserver"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

const (
	// callTimeout leaves time to send what the clusters that answered have said.
	callTimeout  = live.ScopeTimeout + 5*time.Second
	writeTimeout = 30 * time.Second
)

// Options holds the service's parts and settings.
type Options struct {
	Store          *store.Store
	Reader         *live.Reader
	JWTSecret      string
	AllowedOrigins []string
	Target         history.Target
	// SelfService lets an organization's admins opt in to the public overview.
	SelfService bool
	// Shutdown ends all streams when it is closed.
	Shutdown <-chan struct{}
	Logger   *slog.Logger
}

// New returns all of the service's routes.
func New(o Options) http.Handler {
	options := connect.WithHandlerOptions(connect.WithRequestGate(caller.Gate(o.JWTSecret)), rpcserver.HandlerOptions(o.Logger, callTimeout),
		connect.WithInterceptors(refusals{}))
	mux := http.NewServeMux()
	limiter := newResponseLimiter()
	mux.Handle(organizationv1connect.NewClusterServiceHandler(clusterService{o.Store, limiter}, options))
	mux.Handle(organizationv1connect.NewMetricsServiceHandler(metricsService{o.Store, o.Reader, newQuota(), limiter, o.Shutdown}, options))
	mux.Handle(organizationv1connect.NewPublicListingServiceHandler(listingService{o.Store, o.SelfService, o.Logger}, options))
	mux.Handle(organizationv1connect.NewUsageServiceHandler(usageService{o.Store, o.Target}, options))
	rpcserver.Reflect(mux, []string{
		organizationv1connect.ClusterServiceName, organizationv1connect.MetricsServiceName, organizationv1connect.PublicListingServiceName,
		organizationv1connect.UsageServiceName,
	})
	return rpcserver.LimitBody(limitWrites(writeTimeout, rpcserver.CredentialedCORS(o.AllowedOrigins, noStore(trackDelivery(mux)), caller.OrganizationHeader)))
}

// noStore matters for reads over GET, whose URL is the same for every organization.
func noStore(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
