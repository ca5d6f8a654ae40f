package server

import (
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/pagerequest"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/encodeonce"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

type page struct {
	cache  *overview.Cache
	logger *slog.Logger
	html   *encodeonce.Encoder[*platformv1.GetPlatformOverviewResponse]
}

func newPage(cache *overview.Cache, logger *slog.Logger) page {
	return page{cache: cache, logger: logger, html: encodeonce.New(render)}
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := (pagerequest.Parameters{}).Check(r.URL.RawQuery); err != nil {
		refuse(w, r, http.StatusBadRequest, refusal{Title: "This address has a mistake in it", Reason: "The overview takes no parameters."})
		return
	}
	var message *platformv1.GetPlatformOverviewResponse
	status := http.StatusServiceUnavailable
	answer, err := p.cache.Get(r.Context())
	switch {
	case err == nil:
		message = answer.Message
		status = http.StatusOK
	case !pagerequest.FromBrowser(r):
		pagerequest.PlainError(w, status, errUnavailable.Error())
		return
	}
	html, err := p.html.Encode(message)
	if err != nil {
		p.logger.ErrorContext(r.Context(), "render the page", "error", err)
		http.Error(w, errUnavailable.Error(), http.StatusInternalServerError)
		return
	}
	if message != nil {
		allowCaching(r.Context(), answer)
	}

	header, body := w.Header(), html.Plain
	if acceptsGzip(r.Header.Get("Accept-Encoding")) {
		header.Set("Content-Encoding", "gzip")
		body = html.Gzipped()
	}
	header.Set("Vary", "Accept-Encoding")
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // fails only if the visitor has left
}

func acceptsGzip(accepted string) bool {
	for item := range strings.SplitSeq(strings.ToLower(accepted), ",") {
		if coding, parameter, _ := strings.Cut(item, ";"); strings.TrimSpace(coding) == "gzip" {
			weight, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(parameter), "q="), 64)
			return err != nil || weight > 0
		}
	}
	return false
}
