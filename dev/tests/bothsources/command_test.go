package bothsources

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func (s *site) token(args ...string) process.Result {
	return process.Exec(s.t, "collector", process.Env{"DATABASE_URL": s.db.AdminURL()}, append([]string{"token"}, args...)...)
}

// command returns what runs fleetview with a new token against a second replica, and that replica.
func (s *site) command(name string) (func(args ...string) process.Result, *process.Process) {
	created := s.token("create", name)
	require.Zero(s.t, created.ExitCode, created.Stderr)
	replica := process.Serve(s.t, "platform-admin-api", s.staffEnv())
	// The token still has its line break, as from a file.
	env := process.Env{"FLEETVIEW_URL": replica.URL + "/platform/", "FLEETVIEW_TOKEN": created.Stdout}
	return func(args ...string) process.Result { return process.Exec(s.t, "fleetview", env, args...) }, replica
}

func TestATokenReadsUntilItIsRevokedOrExpires(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.once()
		created := s.token("create", "pages", "--expires", "2h")
		require.Regexp(t, `^fleetview_\w{26}\n$`, created.Stdout+created.Stderr)
		bearer := strings.TrimSpace(created.Stdout)
		fleetview, replica := s.command("billing")
		status := func(bearer string) int {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, replica.URL+"/platform/clusters?query=acme", nil)
			require.NoError(t, err)
			request.Header.Set("Authorization", "Bearer "+bearer)
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			return response.StatusCode
		}
		assert.Equal(t, []int{200, 401, 200}, []int{status(bearer), status(bearer + "X"), status(tokens.Staff(secret))})
		assert.Zero(t, fleetview("clusters", "org:zeta", "-o", "json").ExitCode)
		for _, read := range []string{
			`"who":"pages","by":"machine_token","what":"/platform/clusters","parameters":"query=acme"`,
			`"who":"billing","by":"machine_token","what":"/fleet.v1.FleetService/ListClusters",.*org:zeta`,
			`"who":"[0-9a-f-]{36}","by":"staff_token"`,
		} {
			assert.Regexp(t, read, replica.Output())
		}
		var stored string
		require.NoError(t, s.db.Admin.QueryRow(t.Context(), "SELECT string_agg(name || encode(hash, 'escape'), '') FROM fleetview.tokens").Scan(&stored))
		assert.NotContains(t, stored+replica.Output()+s.token("list").Stdout, bearer)

		require.NoError(t, s.db.Exec(t.Context(), "UPDATE fleetview.tokens SET expires = expires - interval '2 hours'"))
		assert.Equal(t, 401, status(bearer))
		assert.Regexp(t, `refused a machine's token.*the token pages expired`, replica.Output())
		assert.Regexp(t, `billing .*Z\npages .*\(expired\)\n$`, s.token("list").Stdout)
		assert.Zero(t, s.token("revoke", "billing").ExitCode)
		assert.Contains(t, fleetview("usage").Stderr, "401 Unauthorized: The token is unknown, or has been revoked")
	})
}

func TestOnlyTheAdministratorMakesTokensAndASlipMakesNone(t *testing.T) {
	s := newSite(t, "gardener")
	require.Zero(t, s.token("--expires=1d", "create", "first").ExitCode)
	for args, want := range map[string]string{
		"create first": "there is a token named first", "create a/b": "no name for a token", "create x --expires 0d": "--expires",
		"create x --expires soon": "--expires", "create x 90d": "say create NAME", "revoke x": "no token named", "list --expires 1d": "goes with create",
	} {
		result := s.token(strings.Fields(args)...)
		assert.Equal(t, 1, result.ExitCode, args)
		assert.Contains(t, result.Stderr, want)
	}
	for _, login := range database.Logins() {
		assert.Equal(t, 1, process.Exec(t, "collector", process.Env{"DATABASE_URL": s.db.URL(login)}, "token", "create", "x").ExitCode)
		_, err := s.db.Pool(t, login).Exec(t.Context(), "INSERT INTO fleetview.tokens (name, hash, expires) VALUES ('x', 'x', 'infinity')")
		assert.ErrorContains(t, err, "permission denied", login)
	}
	assert.Equal(t, 2, strings.Count(s.token("list").Stdout, "\n"))
}

func TestTheCommandPrintsThePagesListsAndCaveats(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	fleetview, _ := s.command("test")
	assert.Contains(t, fleetview("clusters").Stderr, "No collector is running. None has ever reported")

	s.putProfile("", 10)
	s.edit("e", func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "aws", "1.0.0") })
	s.change("b", func(shoot *landscape.Shoot) { shoot.Fault = landscape.Unavailable })
	s.once()
	s.history(3, nil)
	within := fmt.Sprintf("--start %s --end %s", p.start.UTC().Format("2006-01-02T15:04"), p.end.Format(time.RFC3339))

	for args, want := range map[string]struct{ out, notes string }{
		"clusters":              {`(?s)acme +a +running .* 2 +2 +≈0\nacme +b +running,\S+ .* - +- +-\n`, `^$`},
		"clusters kubelet:1.33": {`zeta +e`, `^Some Shoots could not be checked. The nodes of 1 Shoot are unknown, .* by mistake.\n$`},
		"clusters org:acne":     {`^$`, `(?s)The list is empty.*org:acme`},
		"upgrades --minor":      {`zeta +e +- +kubernetes +1.33.4`, `^$`},
		"usage " + within:       {`acme +≥24.00 +≥96.00 .* 4.00\nzeta +≥?8.00`, `(?s)can still change.*lower bounds`},
		"usage --by cluster --organization zeta " + within: {`^ORGANIZATION +CLUSTER .*\nzeta +e .*\n$`, `installed`},
		"events --since 1h --kind collection_failing":      {`acme +b +collection_failing`, `^$`},
	} {
		table := fleetview(strings.Fields(args)...)
		assert.Zero(t, table.ExitCode, table.Stderr)
		assert.Regexp(t, want.out, table.Stdout, args)
		assert.Regexp(t, want.notes, table.Stderr, args)
		for _, format := range []string{"csv", "json"} {
			other := fleetview(append(strings.Fields(args), "-o", format)...)
			assert.Zero(t, other.ExitCode, other.Stderr)
			assert.Equal(t, strings.TrimPrefix(table.Stderr, "The list is empty.\n"), other.Stderr, "%s as %s", args, format)
		}
	}
	assert.Equal(t, s.page("/events.csv"), fleetview("events", "-ocsv").Stdout)

	for args, want := range map[string]string{
		"clusters version<1.33": "400", "clusters version<1.33 -ojson": "400", "usage --month soon": "month", "usage --organization acne": `named "acne"`,
		"upgrades --month=": "empty", "events --since 1h --start 2026-01-01": "earlier flag", "events --kind colour": "kind",
	} {
		result := fleetview(strings.Fields(args)...)
		assert.Equal(t, 1, result.ExitCode, args)
		assert.Empty(t, result.Stdout, args)
		assert.Contains(t, result.Stderr, want, args)
	}
}

func TestJSONHasAllPages(t *testing.T) {
	s := newSite(t, "gardener")
	s.once()
	require.NoError(t, s.db.Exec(t.Context(), `INSERT INTO fleetview.events (happened, kind, from_value, to_value, message) SELECT now(), 'seed_health', '', '', n::text FROM generate_series(1, 1200) n`))
	fleetview, _ := s.command("test")
	var answer struct{ Events []struct{ Message string } }
	require.NoError(t, json.Unmarshal([]byte(fleetview("events", "-o", "json").Stdout), &answer))
	messages := map[string]bool{}
	for _, event := range answer.Events {
		messages[event.Message] = true
	}
	assert.Equal(t, []int{1200, 1200}, []int{len(answer.Events), len(messages)})
}
