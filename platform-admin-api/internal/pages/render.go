package pages

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed staff.css
	staffCSS string
	//go:embed charts.js
	chartsJS string

	stylesheet = webui.NewStylesheet("/platform/style.css", staffCSS+leadColumnCSS())
	script     = webui.NewAsset("/platform/charts.js", "text/javascript", chartsJS)
)

// contentSecurityPolicy also allows our own script.
const contentSecurityPolicy = webui.ContentSecurityPolicy + "; script-src 'self'"

// leadColumnCSS moves the column that a wide table is sorted by next to its names, on a phone. CSS has no way to say "that column".
func leadColumnCSS() string {
	const mostColumns = 14
	var selectors []string
	for n := 3; n <= mostColumns; n++ {
		selectors = append(selectors, fmt.Sprintf(".dense:has(thead :nth-child(%[1]d of th)[aria-sort]) tr > :nth-child(%[1]d)", n))
	}
	return "@media (max-width: 48rem) { " + strings.Join(selectors, ",\n") + " { order: -1; } }\n"
}

// parseTemplates gives them the function fundament, with which they hide what only that source has.
func parseTemplates(config Config) *template.Template {
	words := func(text string) string { return inWordsOf(config.Source, text) }
	configured := template.FuncMap{
		"fundament": func() bool { return config.Source != fleet.Gardener },
		"dashboard": config.Dashboard.URL,
		"words":     words,
		"quoting":   func(text string) string { return inWordsAroundQuotes(config.Source, text) },
		"count":     func(n reflect.Value, noun string) string { return webui.Count(reflect.Indirect(n).Int(), words(noun)) },
	}
	source := columns.Templates()
	files, _ := templateFiles.ReadDir("templates") // they are embedded
	for _, file := range files {
		content, _ := templateFiles.ReadFile("templates/" + file.Name())
		source += string(content)
	}
	return template.Must(template.New("").Funcs(functions).Funcs(configured).Parse(words(source)))
}

// view is a page that is ready to render.
type view struct {
	// Template renders Body, inside the frame that all pages share.
	Template string
	Body     any
	// Title is ours. Name is that of a cluster or an organization, and takes its place.
	Title, Name string
	// Section is the page of the navigation that this one belongs to.
	Section string
	// Status is 200 if unset.
	Status int
	// Freshness is nil on a page that did not read the database.
	Freshness *fleetstore.Freshness
	// Garden means that the page shows something of the garden that the collector may be unable to read.
	Garden bool
	// User is who has signed in through OpenID Connect.
	User string
	// GardenName may be empty.
	GardenName string
	// Entries is the navigation, which render fills in.
	Entries []entry
}

// render builds the whole page first, so that a failure never leaves half of one.
func (s site) render(w http.ResponseWriter, r *http.Request, v view) {
	v.User, _ = r.Context().Value(userKey{}).(string)
	v.Entries = navigation(s.Source, v.Section)
	var page bytes.Buffer
	for _, part := range []struct {
		name string
		data any
	}{{"top", v}, {v.Template, v.Body}, {"bottom", v}} {
		if err := s.templates.ExecuteTemplate(&page, part.name, part.data); err != nil {
			s.Logger.Error("render a page", "template", v.Template, "error", err)
			http.Error(w, "internal error; the service's log says why", http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
	w.WriteHeader(cmp.Or(v.Status, http.StatusOK))
	_, _ = page.WriteTo(w) // fails only if the visitor has left
}

var functions = template.FuncMap{
	"stylesheet":    func() string { return stylesheet.Href },
	"icon":          func() template.URL { return webui.Icon },
	"number":        func(n reflect.Value) string { return webui.Number(reflect.Indirect(n).Int()) },
	"decimal":       webui.Decimal,
	"span":          webui.Span,
	"exact":         webui.Exact,
	"ago":           func(now, t time.Time) template.HTML { return timeElement(t, webui.Ago(now.Sub(t))) },
	"since":         func(now, t time.Time) template.HTML { return timeElement(t, webui.Span(now.Sub(t))) },
	"maxNamespaces": func() string { return webui.Number(int64(fleet.MaxNamespaces)) },
	"clusterLink":   clusterLink,
	"script":        func() string { return script.Href },
	"badge":         statusBadge,
	"date":          func(t time.Time) template.HTML { return timeElement(t, t.UTC().Format("2 Jan 2006")) },
	"moment":        func(t time.Time) template.HTML { return timeElement(t, t.UTC().Format("Mon 2 Jan, 15:04")) },
	"window":        windowElement,
	"operation":     operationInWords,
	"nodesBy":       nodesBy,
	"find":          findClusters,
	"searchHelp":    search.FieldHelp,
	"share":         writeShare,
	"minutes":       writeMinutes,
	"lower":         strings.ToLower,
	"eventsAround":  eventsAround,
	"hours":         hours,
}

// timeElement takes only text that we formatted from a time, which needs no escaping.
func timeElement(t time.Time, text string) template.HTML {
	return template.HTML(fmt.Sprintf(`<time datetime="%s" title="%s">%s</time>`, t.UTC().Format(time.RFC3339), webui.Exact(t), text))
}

func windowElement(start, end time.Time) template.HTML {
	return timeElement(start, start.UTC().Format("Mon 2 Jan 2006, 15:04")+end.UTC().Format("–15:04 UTC"))
}

// capital and sentence are for our own words, which start with an ASCII letter.
func capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func sentence(text string) string { return capital(text) + "." }
