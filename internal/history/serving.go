package history

import "cmp"

// Serving is what some minutes of a control plane add up to. It is known apart from the nodes.
type Serving struct {
	Uptime
	ControlPlane ControlPlane
}

// Uptime counts minutes by their Probe.
type Uptime struct {
	Up, Down, Unproven             int64
	UpBits, DownBits, UnprovenBits MinuteBits
}

// UptimeOf returns that of an hour.
func UptimeOf(up, down, unproven MinuteBits) Uptime {
	return Uptime{Up: up.count(), Down: down.count(), Unproven: unproven.count(), UpBits: up, DownBits: down, UnprovenBits: unproven}
}

// Probed counts the minutes of all three kinds.
func (u Uptime) Probed() int64 { return u.Up + u.Down + u.Unproven }

// ControlPlane is what one requests in its seed.
type ControlPlane struct{ Millicores, Mebibytes, VolumeMebibytes Meter }

// Meter is an amount that is summed over the Minutes in which it is known.
type Meter struct{ Minutes, Sum int64 }

func (m Meter) plus(other Meter) Meter { return Meter{m.Minutes + other.Minutes, m.Sum + other.Sum} }

func (c ControlPlane) plus(other ControlPlane) ControlPlane {
	return ControlPlane{c.Millicores.plus(other.Millicores), c.Mebibytes.plus(other.Mebibytes), c.VolumeMebibytes.plus(other.VolumeMebibytes)}
}

func (c ControlPlane) minutes() int64 {
	return c.Millicores.Minutes + c.Mebibytes.Minutes + c.VolumeMebibytes.Minutes
}

func (s Serving) plus(other Serving) Serving {
	return Serving{Uptime{Up: s.Up + other.Up, Down: s.Down + other.Down, Unproven: s.Unproven + other.Unproven}, s.ControlPlane.plus(other.ControlPlane)}
}

// improved takes each half from a newer reading if that knows more minutes of it.
func (s Serving) improved(newer Serving) Serving {
	if cmp.Or(newer.Up+newer.Down-s.Up-s.Down, newer.Unproven-s.Unproven) > 0 {
		s.Uptime = newer.Uptime
	}
	if newer.ControlPlane.minutes() > s.ControlPlane.minutes() {
		s.ControlPlane = newer.ControlPlane
	}
	return s
}

// ControlPlaneHours is a Usage's control planes. A figure is nil if it was never measured, unless it is known to be 0.
type ControlPlaneHours struct {
	Cores, MemoryGiB, VolumeGiB *float64
	// These are minutes, and about the first two. With the hibernated ones they add up to the life.
	Measured, Unknown int64
	// AtLeast is about the first two as well. Volumes also last while a cluster sleeps, when nothing measures them.
	AtLeast, VolumeAtLeast bool
}

// ControlPlaneHours returns them.
func (u Usage) ControlPlaneHours() ControlPlaneHours {
	hours := func(m Meter, of int64, perUnit float64) *float64 {
		if m.Minutes == 0 && of > 0 {
			return nil
		}
		return new(Hours(m.Sum) / perUnit)
	}
	c := u.ControlPlane
	awake := u.Life() - u.Hibernated
	measured := min(c.Millicores.Minutes, c.Mebibytes.Minutes, awake)
	return ControlPlaneHours{
		Cores:         hours(c.Millicores, awake, 1000),
		MemoryGiB:     hours(c.Mebibytes, awake, 1024),
		VolumeGiB:     hours(c.VolumeMebibytes, u.Life(), 1024),
		Measured:      measured,
		Unknown:       awake - measured,
		AtLeast:       measured < awake || u.MayLackClusters,
		VolumeAtLeast: c.VolumeMebibytes.Minutes < u.Life() || u.MayLackClusters,
	}
}
