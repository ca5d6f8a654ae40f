package doctor

import (
	"context"
	"fmt"
	"strings"
)

// checkAccount finds a token that works, but for somebody else. It returns false if the other checks would only mislead.
func (g Garden) checkAccount(ctx context.Context, report *Report) bool {
	const subject = "Garden account"
	user, err := g.Connection.Client.Username(ctx)
	if err != nil {
		report.Note(subject, err.Error(), "The checks below show whether the token has our rights.")
		return true
	}
	found := fmt.Sprintf("the garden takes us for %.200q", user)
	switch {
	case strings.HasPrefix(user, "system:serviceaccount:seed-"):
		report.fault(subject, found+", which is a seed's account, so a gardenlet has filled the token's Secret",
			"Upgrade gardener-operator to v1.150 or later, which serves the token class garden. Then delete the Secret and apply it again.")
	case strings.HasSuffix(user, ":fleetview-garden-access"):
		report.fault(subject, found+", which may write Roles", "Give each part the token of its own service account.")
	default:
		report.ok(subject, found)
		return true
	}
	return false
}
