package pages

import (
	"errors"
	"net/http"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/pagerequest"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/internal/rpcserver"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

var errNoPage = store.NotFoundError("there is no page at this address")

type failure struct {
	Status         int
	Title, Message string
	// Action and its Href may be empty.
	Action, Href string
}

func mistakeInAddress(message string) failure {
	return failure{Status: http.StatusBadRequest, Title: "This address has a mistake in it", Message: message}
}

func (s site) fail(w http.ResponseWriter, r *http.Request, err error) {
	s.report(w, r, s.explain(r, err))
}

// report gives a person a page, and a script one line.
func (s site) report(w http.ResponseWriter, r *http.Request, f failure) {
	if f.Status == http.StatusServiceUnavailable || f.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "5")
	}
	if !pagerequest.FromBrowser(r) {
		pagerequest.PlainError(w, f.Status, f.Message)
		return
	}
	s.render(w, r, view{Template: "error", Title: f.Title, Status: f.Status, Body: f})
}

func (s site) explain(r *http.Request, err error) failure {
	if errors.Is(err, paging.ErrToken) {
		return failure{http.StatusBadRequest, "This list cannot go on from here", err.Error(), "Start again", here(r).String()}
	}
	if mistake, ok := errors.AsType[*store.InvalidError](err); ok {
		return mistakeInAddress(mistake.Error())
	}
	if missing, ok := errors.AsType[store.NotFoundError](err); ok {
		return failure{Status: http.StatusNotFound, Title: "Not found", Message: inWordsAroundQuotes(s.Source, sentence(missing.Error()))}
	}
	if errors.Is(err, store.ErrBusy) {
		return failure{http.StatusTooManyRequests, "This report did not get its turn", sentence(err.Error()), "Try again", r.URL.RequestURI()}
	}
	shown := rpcserver.SanitizeError(r.Context(), s.Logger, r.URL.Path, err)
	if shown.Code() == connect.CodeInternal {
		return failure{http.StatusInternalServerError, "Something went wrong", sentence(shown.Message()), "Try again", r.URL.RequestURI()}
	}
	return failure{http.StatusServiceUnavailable, "The fleet cannot be read right now", sentence(shown.Message()), "Try again", r.URL.RequestURI()}
}
