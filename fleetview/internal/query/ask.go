package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// An answer may have some bytes for its frame, and more for each series.
const (
	frameBytes  = 64 << 10
	seriesBytes = 4 << 10
)

// ask sends the query to one shoot.
func (q Query) ask(ctx context.Context, target promresolver.Target) (series model.Vector, _ error) {
	ctx, cancel := context.WithTimeout(ctx, q.Timeout)
	defer cancel()
	expression, err := q.Expression.within(target.Matcher)
	if err != nil {
		return nil, err
	}
	// One more than the limit shows that it is exceeded. The timeout stops the work in Prometheus too.
	form := url.Values{"query": {expression}, "limit": {strconv.Itoa(q.Limit + 1)}, "timeout": {strconv.FormatFloat(q.Timeout.Seconds(), 'f', -1, 64)}}
	request, err := shootmetrics.NewRequest(ctx, target, "/api/v1/query", form.Encode())
	if err != nil {
		return nil, err
	}
	err = target.Read(ctx, frameBytes+q.Limit*seriesBytes, []*http.Request{request}, func(bodies [][]byte) (err error) {
		series, err = q.decode(bodies[0])
		return err
	})
	return series, err
}

func (q Query) decode(body []byte) (model.Vector, error) {
	var answer struct {
		Status    string
		IsPartial bool
		Warnings  []string
		Data      struct {
			ResultType string
			Result     model.Vector
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, fmt.Errorf("the answer is not Prometheus's: %w", err)
	}
	// Prometheus 2 puts its hints among the warnings.
	warnings := slices.DeleteFunc(answer.Warnings, func(warning string) bool { return strings.HasPrefix(warning, "PromQL info") })
	series := answer.Data.Result
	switch {
	case answer.Status != "success" || answer.Data.ResultType != model.ValVector.String() || slices.Contains(series, nil):
		return nil, errors.New("the answer is no instant vector")
	case len(series) > q.Limit:
		return nil, fmt.Errorf("the answer has over %d series: aggregate them, or raise --limit", q.Limit)
	case answer.IsPartial || len(warnings) > 0:
		return nil, fmt.Errorf("the answer may be incomplete: %q", warnings)
	case slices.ContainsFunc(series, func(s *model.Sample) bool { return s.Histogram != nil }):
		return nil, errors.New("the answer has a native histogram: use a function such as histogram_count")
	}
	return series, nil
}
