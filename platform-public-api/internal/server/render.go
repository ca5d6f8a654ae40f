package server

import (
	"bytes"
	_ "embed"
	"html/template"
	"time"

	"github.com/fleetview-dev/fleetview/common/webui"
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
		"exact":   webui.Exact,
		"rfc3339": func(t time.Time) string { return t.Format(time.RFC3339) },
	}).Parse(pageHTML))
)

type view struct {
	Icon       template.URL
	Stylesheet string
	Overview   *platformv1.GetPlatformOverviewResponse
	// Each column's bars are drawn against its largest count.
	Most struct{ Clusters, Projects, Namespaces int32 }
}

// render writes the page. Without a message, it says that the overview is unavailable.
func render(message *platformv1.GetPlatformOverviewResponse) ([]byte, error) {
	v := view{Icon: webui.Icon, Stylesheet: stylesheet.Href, Overview: message}
	for _, organization := range message.GetOrganizations() {
		v.Most.Clusters = max(v.Most.Clusters, organization.GetClusters())
		v.Most.Projects = max(v.Most.Projects, organization.GetProjects())
		v.Most.Namespaces = max(v.Most.Namespaces, organization.GetNamespaces())
	}
	var html bytes.Buffer
	err := pageTemplate.Execute(&html, v)
	return html.Bytes(), err
}
