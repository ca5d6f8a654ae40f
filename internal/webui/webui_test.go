package webui

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestFormats(t *testing.T) {
	for want, got := range map[string]string{
		"0": Number(0), "999": Number(999), "1,000": Number(1000), "-123,456": Number(-123456), "12,345,678": Number(12345678),
		"1 node": Count(1, "node"), "0 nodes": Count(0, "node"),
		"7.9": Cores(7910), "8": Cores(8000), "1,204": Cores(1203600),
		"512 MiB": Memory(512), "1 GiB": Memory(1024), "1 TiB": Memory(1<<20 - 1), "1.2 TiB": Memory(1258291), "2,048 PiB": Memory(1 << 41),
		"just now": Ago(-time.Minute), "59 s ago": Ago(59 * time.Second), "119 min": Span(119 * time.Minute),
		"47 h": Span(47 * time.Hour), "2 days": Span(71 * time.Hour),
		"2026-03-01 13:05:09 UTC": Exact(time.Date(2026, 3, 1, 14, 5, 9, 0, time.FixedZone("", 3600))),
	} {
		assert.Equal(t, want, got)
	}
}

func TestOnlyTheLinkedVersionOfAStylesheetIsKept(t *testing.T) {
	sheet := NewStylesheet("/style.css", ".own{}")
	get := func(target string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		Secure(sheet).ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
		return response
	}
	linked := get(sheet.Href)
	assert.Equal(t, baseCSS+".own{}", linked.Body.String())
	assert.Contains(t, linked.Header().Get("Cache-Control"), "immutable")
	assert.Contains(t, linked.Header().Get("Content-Security-Policy"), "default-src 'none'")
	assert.Equal(t, "no-cache", get(NewStylesheet("/style.css", ".newer{}").Href).Header().Get("Cache-Control"))
}
