package store

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// Narrowing is a search for clusters that narrows a list of something else. The zero value leaves all.
type Narrowing struct {
	// Text alone identifies it in a page token.
	Text    string
	Caveats `json:"-"`
	// clusters is nil without a search.
	clusters []uuid.UUID
	// These two are as in search.Query.
	ofToday     string
	asksForTags bool
}

// Narrow searches the live clusters. organization may be nil.
func (r *Reader) Narrow(ctx context.Context, text string, organization *uuid.UUID) (Narrowing, error) {
	return r.narrow(ctx, ClusterQuery{Text: text, Organization: organization}, nil)
}

// narrow searches all clusters that lived in the past, if that is set.
func (r *Reader) narrow(ctx context.Context, query ClusterQuery, past *search.Past) (Narrowing, error) {
	n := Narrowing{Text: query.Text}
	if query.Text == "" {
		return n, nil
	}
	s, err := r.Select(ctx, query)
	if err != nil {
		return n, err
	}
	if past != nil {
		s.lived = &past.Span
		s.search.InThePast(past)
		n.ofToday = s.search.OfToday()
		n.asksForTags = s.search.AsksForTags()
	}
	var params search.Params
	statement := "SELECT c.id FROM " + allClusters + " c WHERE " + s.where(s.searched(&params), &params)
	n.clusters, err = pgx.CollectRows(r.Query(ctx, statement, params), pgx.RowTo[uuid.UUID])
	if err != nil {
		return n, fmt.Errorf("search the clusters: %w", err)
	}
	n.Caveats, err = s.Caveats(ctx, len(n.clusters) == 0)
	return n, err
}

// limit takes the column of a list that names each row's cluster.
func (n Narrowing) limit(l *keyedList, column string) {
	if n.clusters != nil {
		l.where(column+" IN (SELECT unnest(?::uuid[]))", n.clusters)
	}
}
