// Package caller establishes who is calling, and for which organization. What
// they may see there is for package store to decide.
package caller

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/token"
)

// OrganizationHeader picks one of the organizations in a token.
const OrganizationHeader = "Fun-Organization"

// Caller is the bearer of a valid token, acting for one of its organizations.
type Caller struct {
	User, Organization uuid.UUID
	Expires            time.Time
}

type contextKey struct{}

// From returns the caller that Gate admitted. Without one it returns the zero
// Caller, who is a member of nothing.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(contextKey{}).(Caller)
	return caller
}

// Gate refuses a request before its message is read, unless it has a tenant's
// token and names one of that token's organizations.
func Gate(secret string) connect.RequestGateFunc {
	verifier := token.NewVerifier(token.Tenant, secret)
	return func(ctx context.Context, _ connect.Spec, _ connect.Peer, header http.Header) (context.Context, error) {
		identity, err := verifier.FromHeader(header)
		if err != nil {
			return nil, connect.NewError(connect.CodeUnauthenticated, err)
		}
		organization, err := uuid.Parse(header.Get(OrganizationHeader))
		if err != nil || len(header.Values(OrganizationHeader)) > 1 {
			return nil, connect.NewError(connect.CodeInvalidArgument,
				errors.New("the header "+OrganizationHeader+" must hold the id of one of your organizations, a UUID"))
		}
		if !slices.Contains(identity.OrganizationIDs, organization) {
			return nil, connect.NewError(connect.CodePermissionDenied,
				errors.New("the token is not for the organization in the header "+OrganizationHeader))
		}
		return context.WithValue(ctx, contextKey{}, Caller{User: identity.Subject, Organization: organization, Expires: identity.Expires}), nil
	}
}
