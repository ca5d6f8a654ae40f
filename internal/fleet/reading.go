package fleet

// Resource is one of the garden's, spelled as in its API.
type Resource string

// The resources that a sync reads from a watch.
const (
	ResourceShoots             Resource = "shoots"
	ResourceSeeds              Resource = "seeds"
	ResourceProfiles           Resource = "cloudprofiles"
	ResourceNamespacedProfiles Resource = "namespacedcloudprofiles"
)

// Resources returns them all.
func Resources() []Resource {
	return []Resource{ResourceShoots, ResourceSeeds, ResourceProfiles, ResourceNamespacedProfiles}
}

// Reading is how the last read of a resource went.
type Reading struct {
	// Error is empty if it went well.
	Error string
	// Denied means that the garden will not give it to us, so nothing of it is kept. After any other error, the last state is.
	Denied bool
}

// Readings has an entry for each of the garden's resources that a sync has tried to read.
type Readings map[Resource]Reading

// AllowForecast reports whether forced upgrades can be predicted. Some may be marked as unpredictable.
func (r Readings) AllowForecast() bool {
	for _, resource := range []Resource{ResourceShoots, ResourceProfiles, ResourceNamespacedProfiles} {
		if reading, tried := r[resource]; !tried || (reading.Error != "" && !reading.Denied) {
			return false
		}
	}
	return true
}
