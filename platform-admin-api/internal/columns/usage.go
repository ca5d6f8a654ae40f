package columns

import (
	"slices"
	"strconv"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"

	"github.com/fleetview-dev/fleetview/internal/history"
)

// Billed is a row of usage: an organization, a cluster, or with one entry in Machines a cluster's machine type.
// A group's row has its value in place of a cluster's name.
type Billed struct {
	history.ClusterUsage
	// Before is the month before.
	Before history.Usage
}

var usageTable = table[Billed]{
	name: "usage",
	columns: Usage.only("name", "node_hours", "node_hours_before", "core_hours", "core_hours_before", "memory_gib_hours", "memory_gib_hours_before",
		"control_plane_core_hours", "measured_hours", "hibernated_hours", "unknown_hours"),
}

// Usage is sorted in memory. Its files take some of its columns: see UsageFile.
var Usage = slices.Concat(
	List[Billed]{
		{
			Name:    "name",
			Sort:    &Sort[Billed]{Default: true},
			Heading: "{{words $.Heading}}",
			Class:   "name",
			Cell: `{{if .Href}}<a dir="auto" href="{{.Href}}">{{.Name}}</a>{{else}}<bdi dir="auto">{{.Name}}</bdi>{{end}}
				{{- if .Of.Deleted}}<small>deleted</small>{{end}}{{with .CostObject}}<small>cost object <bdi dir="auto">{{.}}</bdi></small>{{end}}
				{{- with .Unmanaged.Nodes}}<small>and {{hours .}} hours of unmanaged nodes</small>{{end}}`,
		},
		{Name: "organization_id", CSV: func(b Billed) string { return b.Of.OrganizationID.String() }},
		{Name: "organization", CSV: func(b Billed) string { return text(b.Of.OrganizationName) }},
		{Name: "cluster_id", CSV: func(b Billed) string { return b.Of.ClusterID.String() }},
		{Name: "cluster_name", CSV: func(b Billed) string { return text(b.Of.ClusterName) }},
		{Name: "cost_object", CSV: func(b Billed) string { return text(b.CostObject) }},
		{Name: "machine_type", CSV: func(b Billed) string { return joined(b.Machines, func(m history.Machines) string { return m.Type }) }},
		{Name: "at_least", CSV: func(b Billed) string { return strconv.FormatBool(b.AtLeast()) }},
		billedTime("measured_hours", "Hours measured", "{{hours .Measured}}", func(b Billed) int64 { return b.Measured }),
		billedTime("hibernated_hours", "Hibernated", "{{hours .Hibernated}}", func(b Billed) int64 { return b.Hibernated }),
		billedTime("unknown_hours", "Unknown", "{{hours .Unknown}}", func(b Billed) int64 { return b.Unknown }),
		unmanaged("unmanaged_node_hours", history.Machines.NodeHours),
		unmanaged("unmanaged_core_hours", history.Machines.CoreHours),
		unmanaged("unmanaged_memory_gib_hours", history.Machines.MemoryGiBHours),
	},
	controlPlane,
	billedAmount("node_hours", "Node-hours", "Nodes", history.Machines.NodeHours),
	billedAmount("core_hours", "Core-hours", "Cores", history.Machines.CoreHours),
	billedAmount("memory_gib_hours", "GiB-hours", "Memory", history.Machines.MemoryGiBHours),
)

var controlPlane = List[Billed]{
	{
		Name:    "control_plane_core_hours",
		CSV:     func(b Billed) string { return optionalDecimal(b.ControlPlaneHours().Cores) },
		Sort:    mostFirst(func(b Billed) *float64 { return b.ControlPlaneHours().Cores }),
		Heading: "Control plane, core-hours",
		Number:  true,
		Cell:    "{{.This.ControlPlaneCores}}",
		Total:   "{{.This.ControlPlaneCores}}",
	},
	{Name: "control_plane_memory_gib_hours", CSV: func(b Billed) string { return optionalDecimal(b.ControlPlaneHours().MemoryGiB) }},
	{Name: "control_plane_volume_gib_hours", CSV: func(b Billed) string { return optionalDecimal(b.ControlPlaneHours().VolumeGiB) }},
	{Name: "control_plane_measured_hours", CSV: func(b Billed) string { return decimal(history.Hours(b.ControlPlaneHours().Measured)) }},
	{Name: "control_plane_unknown_hours", CSV: func(b Billed) string { return decimal(history.Hours(b.ControlPlaneHours().Unknown)) }},
	{Name: "control_plane_at_least", CSV: func(b Billed) string { return strconv.FormatBool(b.ControlPlaneHours().AtLeast) }},
	{Name: "control_plane_volume_at_least", CSV: func(b Billed) string { return strconv.FormatBool(b.ControlPlaneHours().VolumeAtLeast) }},
}

func unmanaged(name string, of func(history.Machines) float64) Column[Billed] {
	return Column[Billed]{Name: name, CSV: func(b Billed) string {
		if b.Total() == nil {
			return ""
		}
		return decimal(of(b.Unmanaged))
	}}
}

func billedTime(name, heading, cell string, minutes func(Billed) int64) Column[Billed] {
	return Column[Billed]{
		Name:    name,
		CSV:     func(b Billed) string { return decimal(history.Hours(minutes(b))) },
		Sort:    mostFirst(func(b Billed) *int64 { return new(minutes(b)) }),
		Heading: heading,
		Number:  true,
		Cell:    cell,
		Total:   cell,
	}
}

// billedAmount returns a column, and that of the month before. figure is the page's method that writes it.
func billedAmount(name, heading, figure string, of func(history.Machines) float64) List[Billed] {
	amount := func(u history.Usage) *float64 {
		if u.Total() == nil {
			return nil
		}
		return new(of(*u.Total()))
	}
	return List[Billed]{
		{
			Name: name,
			CSV: func(b Billed) string {
				if b.Total() == nil {
					return ""
				}
				return decimal(*amount(b.Usage))
			},
			Sort:    mostFirst(func(b Billed) *float64 { return amount(b.Usage) }),
			Heading: heading + `, {{$.Month.Format "Jan"}}`,
			Number:  true,
			Cell:    "{{.This." + figure + "}}",
			Total:   "{{.This." + figure + "}}",
		},
		{
			Name:    name + "_before",
			Sort:    mostFirst(func(b Billed) *float64 { return amount(b.Before) }),
			Heading: `{{$.MonthBefore.Format "Jan"}}`,
			Number:  true,
			Class:   "muted",
			Cell:    "{{.Earlier." + figure + "}}",
			Total:   "{{.Earlier." + figure + "}}",
		},
	}
}

// UsageBy says what a row of a usage file is. It is spelled as the parameter by.
type UsageBy string

// The kinds of row.
const (
	ByOrganization UsageBy = "organization"
	ByCluster      UsageBy = "cluster"
	ByMachineType  UsageBy = "machine_type"
)

// IsTag is true for all others, which package search knows.
func (by UsageBy) IsTag() bool {
	return !slices.Contains([]UsageBy{"", ByOrganization, ByCluster, ByMachineType}, by)
}

// UsageFile returns the columns of a report's file.
func UsageFile(by UsageBy, report history.UsageReport, isMonth bool) List[Billed] {
	first := when[Billed](report.Range, isMonth)
	names := []string{"organization_id", "organization"}
	last := Usage.only("cost_object")
	switch {
	case by.IsTag():
		names = nil
		last = nil
		first = append(first, groupValue(by))
	case by != ByOrganization:
		names = append(names, "cluster_id", "cluster_name")
	}
	amounts := []string{"node_hours", "core_hours", "memory_gib_hours", "at_least"}
	var apart List[Billed]
	if by == ByMachineType {
		names = slices.Concat(names, []string{"machine_type"}, amounts)
	} else {
		names = slices.Concat(names, amounts, []string{"measured_hours", "hibernated_hours", "unknown_hours"})
		apart = Usage.only("unmanaged_node_hours", "unmanaged_core_hours", "unmanaged_memory_gib_hours")
		last = append(last, controlPlane...)
	}
	return slices.Concat(first, Usage.only(names...), List[Billed]{
		constant[Billed]("can_change", strconv.FormatBool(report.CanChange)),
		constant[Billed]("clusters_known_since", instant(report.KnownSince)),
		constant[Billed]("missing_clusters_reason", report.MissingClusters),
	}, apart, last)
}

func groupValue(by UsageBy) Column[Billed] {
	value := Usage.named("cluster_name")
	value.Name = "value"
	if by == search.ByCostObject {
		value.Name = search.ByCostObject
	}
	return value
}
