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

// rawAndWhole keeps Thanos from answering with averages, or without a store that is down. An older front end would not say so.
const rawAndWhole = "&max_source_resolution=0s&partial_response=false"

// NewRequest posts an encoded form, and asks for raw, whole and fresh data.
func NewRequest(ctx context.Context, target promresolver.Target, path, form string) (*http.Request, error) {
	if target.Central {
		form += rawAndWhole
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.Client.URL(path, nil).String(), strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Cache-Control", "no-store")
	request.Header["Idempotency-Key"] = nil // never sent; lets net/http repeat it if an idle connection has just died
	return request, nil
}

// ask sends the forms, and calls use with the series of all their answers. Memory is budgeted until use returns.
func ask(ctx context.Context, target promresolver.Target, want model.ValueType, forms []string, within limits, use func([]*series) error) error {
	path := "/api/v1/query"
	if want == model.ValMatrix {
		path += "_range"
	}
	requests := make([]*http.Request, len(forms))
	for i, form := range forms {
		request, err := NewRequest(ctx, target, path, form)
		if err != nil {
			return err
		}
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

// newInstantQuery builds the form for a shoot's own Prometheus only once, since it is the same for all shoots. That takes a query of any length.
func newInstantQuery(parts func(scope) []part, within limits) instantQuery {
	encode := func(query string) string { return url.Values{"query": {query}}.Encode() }
	unscoped := sync.OnceValue(func() []string { return []string{encode(join(parts("")))} })
	return instantQuery{limits: within, forms: func(s scope) (forms []string) {
		if s == "" {
			return unscoped()
		}
		for _, query := range pack(parts(s)) {
			forms = append(forms, encode(query))
		}
		return forms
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
