package staff

import (
	"errors"
	"strconv"
	"time"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Filter is a flag that sets one parameter.
type Filter struct {
	Flag, Parameter, Usage string
	// IsSwitch means that the flag alone is true.
	IsSwitch bool

	// convert is nil if the server takes the value as it is typed.
	convert func(string) (string, error)
	// fileOnly means that the API's answer has all that it chooses among.
	fileOnly bool
}

// Value returns the parameter for what was typed. An unset variable in a script must not widen the list.
func (f Filter) Value(typed string) (string, error) {
	switch {
	case typed == "":
		return "", errors.New("it is empty")
	case f.IsSwitch:
		on, err := strconv.ParseBool(typed)
		if err != nil {
			return "", errors.New("it takes true or false")
		}
		return strconv.FormatBool(on), nil
	case f.convert != nil:
		return f.convert(typed)
	}
	return typed, nil
}

var (
	organization = Filter{Flag: "organization", Parameter: "organization_id", Usage: "only this organization, which is a Gardener Project, by `name` or id"}
	cluster      = Filter{Flag: "cluster", Parameter: "cluster_id", Usage: "only the cluster with this `id`"}
	seed         = Filter{Flag: "seed", Parameter: "seed", Usage: "only the seed with this `name`"}
	month        = Filter{Flag: "month", Parameter: "month", Usage: "only this `month` in UTC, such as 2027-01"}
	start        = Filter{Flag: "start", Parameter: "start", Usage: "from this `time` in UTC, such as 2027-01-05 or 2027-01-05T22:00", convert: instant}
	end          = Filter{Flag: "end", Parameter: "end", Usage: "up to but not including this `time`", convert: instant}
	since        = Filter{Flag: "since", Parameter: "start", Usage: "from so `long` ago, such as 12h or 7d", convert: ago}
)

func instant(typed string) (string, error) {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", time.RFC3339} {
		if t, err := time.Parse(layout, typed); err == nil {
			return t.UTC().Format(time.RFC3339), nil
		}
	}
	return "", errors.New("it takes 2027-01-05 or 2027-01-05T22:00 in UTC, or a time as in RFC 3339")
}

func ago(typed string) (string, error) {
	length, err := settings.ParseDays(typed)
	return time.Now().Add(-length).UTC().Format(time.RFC3339), err
}
