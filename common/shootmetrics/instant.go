package shootmetrics

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// vectorReply is Prometheus's answer to an instant query. Decoding it in one pass
// is cheaper than Target.API, whose nested decoders read each sample several times.
type vectorReply struct {
	Status, Error string
	Warnings      []string
	Data          struct {
		ResultType string
		Result     []struct {
			Metric map[model.LabelName]model.LabelValue
			// A time and a quoted number.
			Value [2]json.RawMessage
		}
	}
}

// instantQuery gives a query's form for a scope. It has no evaluation time, so our clock need not agree with the shoot's.
type instantQuery func(scope) string

// newInstantQuery builds the form for a shoot's own Prometheus only once, since it is the same for all of them.
func newInstantQuery(parts func(scope) []part) instantQuery {
	form := func(s scope) string { return url.Values{"query": {join(parts(s))}}.Encode() }
	unscoped := sync.OnceValue(func() string { return form("") })
	return func(s scope) string {
		if s == "" {
			return unscoped()
		}
		return form(s)
	}
}

func instant(ctx context.Context, target promresolver.Target, query instantQuery) (*answer, error) {
	form := query(scope(target.Matcher))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.Client.URL("/api/v1/query", nil).String(), strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header["Idempotency-Key"] = nil        // never sent; lets net/http repeat it if an idle connection has just died
	_, body, err := target.Client.Do(ctx, request) //nolint:bodyclose // Do has read and closed it
	if err != nil {
		return nil, err
	}
	return decodeVector(body)
}

func decodeVector(body []byte) (*answer, error) {
	var reply vectorReply
	switch err := json.Unmarshal(body, &reply); {
	case err != nil:
		return nil, queryFailure(err)
	case len(reply.Warnings) > 0:
		return nil, badResponse("the answer is marked partial: %.200q", reply.Warnings[0])
	case reply.Status == "error":
		return nil, badResponse("the answer is an error: %.200q", reply.Error)
	case reply.Status != "success" || reply.Data.ResultType != "vector":
		return nil, badResponse("the answer is not an instant vector")
	}

	vector := make(model.Vector, len(reply.Data.Result))
	for i, sample := range reply.Data.Result {
		value, err := strconv.ParseFloat(strings.Trim(string(sample.Value[1]), `"`), 64)
		if err != nil {
			return nil, badResponse("the answer holds a sample that is no number")
		}
		vector[i] = &model.Sample{Metric: sample.Metric, Value: model.SampleValue(value)}
	}
	return newAnswer(vector), nil
}
