package server

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/fleetview-dev/fleetview/internal/pagerequest"
	"github.com/fleetview-dev/fleetview/internal/webui"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string

	stylesheet   = webui.NewStylesheet(pagePath+"/style.css", pageCSS)
	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"number":  webui.Number[int32],
		"shown":   shownName,
		"exact":   webui.Exact,
		"rfc3339": func(t time.Time) string { return t.Format(time.RFC3339) },
	}).Parse(pageHTML))
)

type view struct {
	Icon       template.URL
	Stylesheet string
	Overview   *platformv1.GetPlatformOverviewResponse
	// Organizations are in the order of the names that the page shows.
	Organizations []*platformv1.ListedOrganization
	// Refusal takes the place of all else.
	Refusal *refusal
	// Each column's bars are drawn against its largest count.
	Most struct{ Clusters, Projects, Namespaces int32 }
}

// render writes the page. Without a message, it says that the overview is unavailable.
func render(message *platformv1.GetPlatformOverviewResponse) ([]byte, error) {
	v := view{Icon: webui.Icon, Stylesheet: stylesheet.Href, Overview: message, Organizations: slices.Clone(message.GetOrganizations())}
	// As a person would: whatever the letter case and the accents, and with team 9 before team 10.
	order := collate.New(language.Und, collate.Numeric)
	slices.SortStableFunc(v.Organizations, func(a, b *platformv1.ListedOrganization) int { return order.CompareString(shownName(a), shownName(b)) })
	for _, organization := range message.GetOrganizations() {
		v.Most.Clusters = max(v.Most.Clusters, organization.GetClusters())
		v.Most.Projects = max(v.Most.Projects, organization.GetProjects())
		v.Most.Namespaces = max(v.Most.Namespaces, organization.GetNamespaces())
	}
	var html bytes.Buffer
	err := pageTemplate.Execute(&html, v)
	return html.Bytes(), err
}

func shownName(o *platformv1.ListedOrganization) string {
	return cmp.Or(strings.TrimSpace(o.GetAlias()), o.GetName())
}

type refusal struct{ Title, Reason string }

func notFound(w http.ResponseWriter, r *http.Request) {
	refuse(w, r, http.StatusNotFound, refusal{Title: "Not found", Reason: "There is no page at this address."})
}

// refuse gives a person a page, and a script one line.
func refuse(w http.ResponseWriter, r *http.Request, status int, why refusal) {
	if !pagerequest.FromBrowser(r) {
		pagerequest.PlainError(w, status, why.Reason)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, view{Icon: webui.Icon, Stylesheet: stylesheet.Href, Refusal: &why}) // fails only if the visitor has left
}
