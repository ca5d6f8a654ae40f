package signin

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

// groupNames is written as a comma-separated list, or as a JSON array, whose names may hold commas.
type groupNames []string

func (g *groupNames) UnmarshalText(text []byte) error {
	if strings.HasPrefix(string(text), "[") {
		var names []string
		if json.Unmarshal(text, &names) != nil || slices.Contains(names, "") {
			return errors.New("it starts with [, but is no JSON array of names")
		}
		*g = names
		return nil
	}

	var names settings.List
	if err := names.UnmarshalText(text); err != nil {
		return err
	}
	// Split at its commas, an LDAP name would admit the members of a group such as ou=groups.
	var ldapParts int
	for _, name := range names {
		if strings.Contains(name, "=") {
			ldapParts++
		}
	}
	if ldapParts > 1 {
		return errors.New("it is unclear which commas are part of a name, so write a JSON array")
	}
	*g = groupNames(names)
	return nil
}
