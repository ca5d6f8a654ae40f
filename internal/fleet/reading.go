package fleet

import "fmt"

// Resource is one of the garden's, spelled as in its API.
type Resource string

// The resources that a sync reads from a watch.
const (
	ResourceShoots             Resource = "shoots"
	ResourceSeeds              Resource = "seeds"
	ResourceProfiles           Resource = "cloudprofiles"
	ResourceNamespacedProfiles Resource = "namespacedcloudprofiles"
)

// Reading is how the last read of a resource went.
type Reading struct {
	// Error is empty if it went well.
	Error string
	// Denied means that the garden will not give it to us, so nothing of it is kept. After any other error, the last state is.
	Denied bool
}

// Forecast reports whether forced upgrades have been predicted, and are kept up to date. Some may be marked as unpredictable.
func (f Freshness) Forecast() bool {
	for _, resource := range []Resource{ResourceShoots, ResourceProfiles, ResourceNamespacedProfiles} {
		if reading, tried := f.Readings[resource]; !tried || (reading.Error != "" && !reading.Denied) {
			return false
		}
	}
	return !f.stopped()
}

// stopped allows for a sync that fails before it can say why, and for Fundament's sync without a garden.
func (f Freshness) stopped() bool { return f.Catalog.Overdue || f.Reconcile.Overdue }

// Gaps says what is unknown or out of date because the garden is not being read, in sentences.
func (f Freshness) Gaps() []string {
	if f.stopped() && len(f.Readings) > 0 {
		return append(f.ResourceGaps(), "A heartbeat is overdue, so all that comes from the garden may be out of date.")
	}
	return f.ResourceGaps()
}

// ResourceGaps is Gaps for the pages, which have banners of their own for the heartbeats.
func (f Freshness) ResourceGaps() (gaps []string) {
	if len(f.Readings) == 0 {
		return []string{"No sync has read the garden yet, so the seeds' health and forced upgrades are unknown."}
	}
	for _, needed := range []struct {
		resource Resource
		gives    string
	}{
		{ResourceShoots, "the Shoots' errors and forced upgrades"},
		{ResourceSeeds, "the seeds' conditions"},
		{ResourceProfiles, "forced upgrades"},
		{ResourceNamespacedProfiles, "the forced upgrades of Shoots that use one"},
	} {
		switch reading := f.Readings[needed.resource]; {
		case reading.Denied:
			gaps = append(gaps, fmt.Sprintf("The collector may not list and watch %s, so %s are unknown. Upgrade the chart fleetview-garden.", needed.resource, needed.gives))
		case reading.Error != "":
			gaps = append(gaps, fmt.Sprintf("The collector cannot read %s, so %s may be out of date: %s", needed.resource, needed.gives, reading.Error))
		}
	}
	return gaps
}
