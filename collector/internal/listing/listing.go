// Package listing shows and changes which organizations the public overview lists.
package listing

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Source has the choices as they are now, where the catalog may be some seconds behind.
type Source interface {
	Organizations(context.Context) ([]fleet.Organization, error)
	SetListed(ctx context.Context, organization uuid.UUID, listed bool) error
}

// Show prints every live organization and whether it is listed.
func Show(ctx context.Context, source Source, out io.Writer) error {
	live, err := liveOrganizations(ctx, source)
	if err != nil {
		return err
	}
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
}

// Set lists or unlists the live organization with that name or id.
func Set(ctx context.Context, source Source, reference string, listed bool) error {
	live, err := liveOrganizations(ctx, source)
	if err != nil {
		return err
	}
	matches := slices.DeleteFunc(live, func(organization fleet.Organization) bool {
		return organization.Name != reference && !strings.EqualFold(organization.ID.String(), reference)
	})
	switch len(matches) {
	case 0:
		return fmt.Errorf("no live tenant organization has the name or id %q; `collector listing` shows them", reference)
	case 1:
		return source.SetListed(ctx, matches[0].ID, listed)
	default:
		return fmt.Errorf("%q fits several organizations; name one by its id", reference)
	}
}

func liveOrganizations(ctx context.Context, source Source) ([]fleet.Organization, error) {
	all, err := source.Organizations(ctx)
	slices.SortFunc(all, func(a, b fleet.Organization) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(all, func(o fleet.Organization) bool { return !o.Live() }), err
}
