package shootmetrics

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// reply is a store's answer to either kind of query. Target.API would drop
// isPartial, and its nested decoders read each sample several times.
type reply struct {
	Status, Error string
	// Thanos and Mimir say in a warning that a part of the store did not answer, and VictoriaMetrics in isPartial.
	Warnings  []string
	IsPartial bool
	Data      struct {
		ResultType string
		Result     []series
	}
}

// series has a Value in a vector and Values in a matrix. A histogram has neither.
type series struct {
	Metric     map[model.LabelName]model.LabelValue
	Value      *point
	Values     []point
	Histograms json.RawMessage
}

type point model.SamplePair

// UnmarshalJSON reads a time in seconds and a quoted number.
func (p *point) UnmarshalJSON(pair []byte) error {
	const around = "[]\" \t\r\n"
	first, second, _ := bytes.Cut(pair, []byte(","))
	seconds, timeErr := strconv.ParseFloat(string(bytes.Trim(first, around)), 64)
	value, valueErr := strconv.ParseFloat(string(bytes.Trim(second, around)), 64)
	if timeErr != nil || valueErr != nil {
		return errors.New("a sample is no number")
	}
	p.Timestamp, p.Value = model.Time(math.Round(seconds*1000)), model.SampleValue(value)
	return nil
}

// ask returns the series of a whole answer.
func ask(ctx context.Context, target promresolver.Target, path, form string, want model.ValueType) ([]series, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.Client.URL(path, nil).String(), strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header["Idempotency-Key"] = nil        // never sent; lets net/http repeat it if an idle connection has just died
	_, body, err := target.Client.Do(ctx, request) //nolint:bodyclose // Do has read and closed it
	if err != nil {
		return nil, err
	}

	var r reply
	switch err := json.Unmarshal(body, &r); {
	case err != nil:
		return nil, badResponse("the answer is not Prometheus's JSON: %.200q", err.Error())
	case len(r.Warnings) > 0:
		return nil, badResponse("the answer is marked partial: %.200q", r.Warnings[0])
	case r.IsPartial:
		return nil, badResponse("the answer is marked partial: isPartial is true, so a part of the store did not answer")
	case r.Status == "error":
		return nil, badResponse("the answer is an error: %.200q", r.Error)
	case r.Status != "success" || r.Data.ResultType != want.String():
		return nil, badResponse("the answer is not a %s", want)
	}
	return r.Data.Result, nil
}

// instantQuery gives the forms to send for a scope. They have no evaluation time, so our clock need not agree with the shoot's.
type instantQuery func(scope) []string

// newInstantQuery builds the forms for a shoot's own Prometheus only once, since they are the same for all shoots.
func newInstantQuery(parts func(scope) []part) instantQuery {
	forms := func(s scope) (each []string) {
		for _, query := range pack(parts(s)) {
			each = append(each, url.Values{"query": {query}}.Encode())
		}
		return each
	}
	unscoped := sync.OnceValue(func() []string { return forms("") })
	return func(s scope) []string {
		if s == "" {
			return unscoped()
		}
		return forms(s)
	}
}

func instant(ctx context.Context, target promresolver.Target, query instantQuery) (*answer, error) {
	a := newAnswer()
	for _, form := range query(scope(target.Matcher)) {
		result, err := ask(ctx, target, "/api/v1/query", form, model.ValVector)
		if err != nil {
			return nil, err
		}
		for _, s := range result {
			if s.Value == nil {
				return nil, badResponse("the answer holds a sample that is no number")
			}
			a.add(s.Metric, s.Value.Value)
		}
	}
	return a, nil
}
