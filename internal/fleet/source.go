package fleet

import "fmt"

// Source is where the fleet comes from, spelled as in FLEET_SOURCE.
type Source string

// The sources.
const (
	// Fundament is the platform's tables, which drift compares with the garden.
	Fundament Source = "fundament"
	// Gardener is the garden's own Projects and Shoots.
	Gardener Source = "gardener"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Source) UnmarshalText(text []byte) error {
	*s = Source(text)
	if *s != Fundament && *s != Gardener {
		return fmt.Errorf("%q is no source", text)
	}
	return nil
}
