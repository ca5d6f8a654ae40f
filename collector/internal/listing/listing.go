// Package listing shows and changes which organizations the public overview lists.
package listing

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/collector/internal/text"
	"github.com/fleetview-dev/fleetview/common/database"
)

// Show prints every live organization and whether it is listed.
func Show(ctx context.Context, admin *pgxpool.Pool, out io.Writer) error {
	return asOwner(ctx, admin, func(_ *store.Queries, live []store.OrganizationListLiveRow) error {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ORGANIZATION\tLISTED\tALIAS")
		listed := 0
		for _, organization := range live {
			state := "off"
			if organization.ListedPublicly {
				state = "on"
				listed++
			}
			fmt.Fprintf(table, "%s\t%s\t%s\n", text.Name(organization.Name), state, text.Name(organization.Alias))
		}
		fmt.Fprintf(table, "\n%d of %d organizations are listed publicly.\n", listed, len(live))
		return table.Flush()
	})
}

// Set lists or unlists the live organization with that name or id.
func Set(ctx context.Context, admin *pgxpool.Pool, reference string, listed bool) error {
	return asOwner(ctx, admin, func(queries *store.Queries, live []store.OrganizationListLiveRow) error {
		matches := slices.DeleteFunc(live, func(organization store.OrganizationListLiveRow) bool {
			return organization.Name != reference && !strings.EqualFold(organization.ID.String(), reference)
		})
		switch len(matches) {
		case 0:
			return fmt.Errorf("no live tenant organization has the name or id %q; `collector listing` shows them", reference)
		case 1:
			return queries.OrganizationSetListed(ctx, store.OrganizationSetListedParams{ID: matches[0].ID, Listed: listed})
		default:
			return fmt.Errorf("%q fits several organizations; name one by its id", reference)
		}
	})
}

// asOwner gets past row security, which binds an administrator who is no superuser.
func asOwner(ctx context.Context, admin *pgxpool.Pool, do func(*store.Queries, []store.OrganizationListLiveRow) error) error {
	return pgx.BeginFunc(ctx, admin, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL ROLE "+database.RoleOwner); err != nil {
			return fmt.Errorf("DATABASE_URL must name the administrator who has run `collector migrate`: %w", err)
		}
		if err := database.CheckSchema(ctx, tx); err != nil {
			return err
		}
		queries := store.New(tx)
		live, err := queries.OrganizationListLive(ctx)
		if err != nil {
			return fmt.Errorf("list the organizations: %w", err)
		}
		return do(queries, live)
	})
}
