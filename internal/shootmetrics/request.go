package shootmetrics

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// ask sends the forms, and calls use with the series of all their answers. Memory is budgeted until use returns.
func ask(ctx context.Context, target promresolver.Target, want model.ValueType, forms []string, within limits, use func([]*series) error) error {
	path := "/api/v1/query"
	if want == model.ValMatrix {
		path += "_range"
	}
	requests := make([]*http.Request, len(forms))
	for i, form := range forms {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.Client.URL(path, nil).String(), strings.NewReader(form))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header["Idempotency-Key"] = nil // never sent; lets net/http repeat it if an idle connection has just died
		requests[i] = request
	}
	return target.Read(ctx, within.bytes, requests, func(bodies [][]byte) error {
		result, err := decodeReplies(bodies, want, within.series)
		if err != nil {
			return err
		}
		clear(bodies)
		return use(result)
	})
}

// instantQuery is sent without an evaluation time, so our clock need not agree with the shoot's.
type instantQuery struct {
	forms  func(scope) []string
	limits limits
}

// newInstantQuery builds the forms for a shoot's own Prometheus only once, since they are the same for all shoots.
func newInstantQuery(parts func(scope) []part, within limits) instantQuery {
	forms := func(s scope) (each []string) {
		for _, query := range pack(parts(s)) {
			each = append(each, url.Values{"query": {query}}.Encode())
		}
		return each
	}
	unscoped := sync.OnceValue(func() []string { return forms("") })
	return instantQuery{limits: within, forms: func(s scope) []string {
		if s == "" {
			return unscoped()
		}
		return forms(s)
	}}
}

func instant[T Inventory | Usage](ctx context.Context, target promresolver.Target, query instantQuery, decode func(*answer) (T, error)) (found T, _ error) {
	err := ask(ctx, target, model.ValVector, query.forms(scope(target.Matcher)), query.limits, func(result []*series) (err error) {
		a := newAnswer()
		for _, s := range result {
			a.add(a.place(s.labels.get(partLabel)), sample{&s.labels, float64(s.points[0].Value)})
		}
		found, err = decode(a)
		return err
	})
	return found, err
}
