package pages

import (
	"html/template"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

const dash = "–"

const staleUnknown = "Unknown: no collector is running."

// figure writes a number, with the list behind it and a caveat if it has them.
// A list has a thousand figures, and a template call for each would triple its time.
func figure(text, href, caveat string) template.HTML {
	var html strings.Builder
	element := "span"
	if href != "" {
		element = "a"
	}
	html.WriteString("<" + element)
	if href != "" {
		html.WriteString(` href="` + template.HTMLEscapeString(href) + `"`)
	}
	if caveat != "" {
		html.WriteString(` class="caveat" title="` + template.HTMLEscapeString(caveat) + `"`)
	}
	html.WriteString(">" + template.HTMLEscapeString(text) + "</" + element + ">")
	return template.HTML(html.String())
}

// clusterLink writes organization/name. Each keeps its own direction.
func clusterLink(id uuid.UUID, organization, name string) template.HTML {
	return template.HTML(`<a class="cluster" href="/platform/clusters/` + id.String() + `"><bdi dir="auto">` + template.HTMLEscapeString(organization) +
		`</bdi>/<wbr><b dir="auto">` + template.HTMLEscapeString(name) + `</b></a>`)
}

func measurement[T int32 | int64](value *T, format func(T) string, whyUnknown string) template.HTML {
	if value == nil {
		return figure(dash, "", whyUnknown)
	}
	return figure(format(*value), "", "")
}

// totals writes the numbers of a set of clusters, each linked to the list of that set.
type totals struct {
	fleetstore.Totals
	List link
}

// Count writes the length of the list under one of its filters.
func (t totals) Count(filter store.Filter) template.HTML {
	l := t.List.With("filter", string(filter))
	count := t.Clusters
	switch filter {
	case store.NeedsAttention:
		l = l.With("order_by", string(columns.LongestInTrouble))
		count = t.NeedingAttention
	case store.Stale:
		count = t.Stale
		if t.KnownStale() == nil {
			return figure(dash, l.String(), staleUnknown)
		}
	case store.CollectionFailing:
		count = t.Failing
	}
	return figure(webui.Number(count), l.String(), "")
}

// Sum writes the sum of one of the list's columns.
func (t totals) Sum(column string) template.HTML {
	sum := t.Nodes
	format := webui.Number[int64]
	l := t.List
	switch column {
	case "nodes_ready":
		sum = t.NodesReady
	case "pods":
		sum = t.Pods
	case "pods_allocatable":
		sum = t.PodsAllocatable
	case "cpu_allocatable_m":
		sum = t.CPUMillicores
		format = webui.Cores
	case "memory_allocatable_mi":
		sum = t.MemoryMebibytes
		format = webui.Memory
	}
	if sum.Value() == nil {
		return figure(dash, l.column(column), "Unknown: none of these clusters has reported it. The list says why for each.")
	}
	text := format(*sum.Value())
	caveats := []string{}
	var sign string
	if column == "pods" && t.Approximate > 0 {
		sign = "≈"
		caveats = append(caveats, "Approximate for "+webui.Count(t.Approximate, "cluster")+". The list says why for each.")
	}
	if sum.AtLeast() {
		sign = "≥"
		caveats = append(caveats, "Leaves out "+webui.Count(sum.Missing(), "cluster")+" for which it is unknown.")
	}
	if t.Stale > 0 && *sum.Value() > 0 {
		caveats = append(caveats, "Uses the last known numbers of stale clusters.")
	}
	return figure(sign+text, l.column(column), strings.Join(caveats, " "))
}

// NamespaceSum writes the sum of the namespaces, which is not limited to the counted clusters.
func (t totals) NamespaceSum() template.HTML {
	href := t.List.column("namespaces")
	switch sum := t.Namespaces; {
	case sum.Value() == nil:
		return figure(dash, href, namespacesUnknown)
	case sum.AtLeast():
		return figure("≥"+webui.Number(*sum.Value()), href, "Leaves out "+webui.Count(sum.Missing(), "cluster")+" for which it is unknown.")
	default:
		return figure(webui.Number(*sum.Value()), href, "")
	}
}

// Part writes a number that is the sum of a column over the clusters that a search
// finds, or their count if the column is empty.
func (t totals) Part(n int64, query, column string) template.HTML {
	l := t.List.With("query", strings.TrimSpace(t.List.Get("query")+" "+query))
	if column == "" {
		return figure(webui.Number(n), l.String(), "")
	}
	return figure(webui.Number(n), l.column(column), "")
}

// PodsOfStale writes how many of the pods were counted too long ago.
func (t totals) PodsOfStale() template.HTML {
	if t.Pods.Value() == nil {
		return figure(dash, "", "Unknown, as the pods of these clusters are.")
	}
	if t.KnownStale() == nil {
		return figure(dash, "", staleUnknown)
	}
	href := t.List.With("filter", string(store.Stale)).column("pods")
	if t.StaleApproximate > 0 {
		return figure("≈"+webui.Number(t.StalePods), href, "Approximate for "+webui.Count(t.StaleApproximate, "cluster")+".")
	}
	return figure(webui.Number(t.StalePods), href, "")
}
