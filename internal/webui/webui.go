// Package webui is what the staff and public pages share: the base stylesheet,
// security headers, and the way numbers and times are written.
package webui

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"net/http"
	"strings"
	"time"
)

//go:embed base.css
var baseCSS string

// ContentSecurityPolicy allows our own stylesheet and forms, and nothing else:
// no script, and no style attribute. Draw bars with <meter> or inline SVG.
const ContentSecurityPolicy = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Icon is the pages' icon, for <link rel="icon">. Naming one saves the request for /favicon.ico.
const Icon = "data:image/svg+xml,%3Csvg%20xmlns='http://www.w3.org/2000/svg'%20viewBox='0%200%2016%2016'%3E" +
	"%3Cpath%20fill='%232f6fde'%20d='M1%209h4v6H1zM6%201h4v14H6zM11%205h4v10h-4z'/%3E%3C/svg%3E"

// Secure sets the security headers on every response of next.
func Secure(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", ContentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

// NoSuchPage is for the requests that no route has matched. It redirects a GET below /platform whose
// path ends in a slash, and hands any other GET to page. The other methods come from programs, and get plain text.
func NoSuchPage(page http.Handler) http.Handler {
	return Secure(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.EscapedPath(); {
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			http.NotFound(w, r)
		case strings.HasPrefix(path, "/platform/") && strings.HasSuffix(path, "/"):
			http.Redirect(w, r, strings.TrimRight(path, "/")+strings.TrimPrefix(r.URL.RequestURI(), path), http.StatusFound)
		default:
			page.ServeHTTP(w, r)
		}
	}))
}

// Asset is a file that pages link to.
type Asset struct {
	// Path is where to serve it. Href is what pages link to: it changes with
	// the content, so that browsers may keep the file for good.
	Path, Href string

	content              []byte
	version, contentType string
}

// NewStylesheet returns the base styles followed by a service's own.
func NewStylesheet(path, ownCSS string) *Asset { return NewAsset(path, "text/css", baseCSS+ownCSS) }

// NewAsset returns the file to serve at path.
func NewAsset(path, contentType, content string) *Asset {
	digest := sha256.Sum256([]byte(content))
	version := hex.EncodeToString(digest[:8])
	return &Asset{Path: path, Href: path + "?v=" + version, content: []byte(content), version: version, contentType: contentType}
}

func (s *Asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// During a rollout, an old replica may be asked for the new version.
	lifetime := "no-cache"
	if r.URL.Query().Get("v") == s.version {
		lifetime = "public, max-age=31536000, immutable"
	}
	w.Header().Set("Cache-Control", lifetime)
	w.Header().Set("Content-Type", s.contentType+"; charset=utf-8")
	w.Header().Set("ETag", `"`+s.version+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(s.content))
}
