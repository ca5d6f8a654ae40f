// Package dashboard links to the Gardener dashboard.
package dashboard

import (
	"net/url"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Address is that of a dashboard, or empty.
type Address string

// URL returns that of a Shoot's page, and is empty without a dashboard.
func (a Address) URL(shoot fleet.Shoot) string {
	base, err := url.Parse(string(a))
	if a == "" || err != nil {
		return ""
	}
	return base.JoinPath("namespace", url.PathEscape(shoot.Namespace), "shoots", url.PathEscape(shoot.Name)).String()
}
