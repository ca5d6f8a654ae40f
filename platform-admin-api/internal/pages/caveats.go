package pages

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/net/html"

	"github.com/fleetview-dev/fleetview/internal/text"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// caveats gives a file the banners of its page, as text in the header Fleetview-Caveat. So each is worded once.
type caveats struct {
	site
	header http.Header
}

func (s site) caveats(w http.ResponseWriter) caveats { return caveats{s, w.Header()} }

// addGeneral adds those of the frame. garden is as in view.
func (c caveats) addGeneral(r *store.Reader, garden bool) error {
	return c.add("general-banners", view{Freshness: &r.Freshness, Garden: garden})
}

func (c caveats) addOfHistory(ctx context.Context, r *store.Reader) error {
	status, err := r.History(ctx)
	if err != nil {
		return err
	}
	return c.add("history-status", status)
}

// add makes one of each element that a template writes.
func (c caveats) add(template string, data any) error {
	var written bytes.Buffer
	if err := c.templates.ExecuteTemplate(&written, template, data); err != nil {
		return err
	}
	document, err := html.Parse(&written)
	if err != nil {
		return err
	}
	body := document.FirstChild.LastChild
	for element := range body.ChildNodes() {
		c.addText(textOf(element))
	}
	return nil
}

const caveatHeader = "Fleetview-Caveat"

// mostCaveatBytes leaves room within the 4 kB of headers that a proxy may allow.
const mostCaveatBytes = 1500

func (c caveats) addText(sentences string) {
	const more = "The page has more caveats."
	caveat := mime.QEncoding.Encode("utf-8", text.Line(strings.Join(strings.Fields(sentences), " "), 500))
	before := strings.Join(c.header.Values(caveatHeader), "")
	switch {
	case caveat == "", strings.HasSuffix(before, more):
	case len(before)+len(caveat) > mostCaveatBytes:
		c.header.Add(caveatHeader, more)
	default:
		c.header.Add(caveatHeader, caveat)
	}
}

// textOf leaves out what only a reader of the page can click.
func textOf(node *html.Node) string {
	if node.Type == html.TextNode {
		return node.Data
	}
	var all strings.Builder
	for child := range node.ChildNodes() {
		if !hasClass(child, "action") {
			all.WriteString(textOf(child))
		}
	}
	if node.Data == "p" {
		all.WriteString(" ")
	}
	return all.String()
}

func hasClass(node *html.Node, class string) bool {
	for _, attribute := range node.Attr {
		if attribute.Key == "class" {
			return attribute.Val == class
		}
	}
	return false
}
