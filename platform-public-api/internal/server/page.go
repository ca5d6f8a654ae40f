package server

import (
	"log/slog"
	"net/http"

	"github.com/fleetview-dev/fleetview/internal/pagerequest"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

type page struct {
	cache  *overview.Cache
	logger *slog.Logger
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
	html, err := render(message)
	if err != nil {
		p.logger.ErrorContext(r.Context(), "render the page", "error", err)
		http.Error(w, errUnavailable.Error(), http.StatusInternalServerError)
		return
	}
	if message != nil {
		allowCaching(r.Context(), answer)
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(html) // fails only if the visitor has left
}
