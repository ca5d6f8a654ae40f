package landscape

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

const maxRangePoints = 11_000

func newEngine() *promql.Engine {
	return promql.NewEngine(promql.EngineOpts{
		MaxSamples:               50_000_000,
		Timeout:                  2 * time.Minute,
		NoStepSubqueryIntervalFn: func(int64) int64 { return scrapeMillis },
		EnableAtModifier:         true,
		EnableNegativeOffset:     true,
		Parser:                   parser.NewParser(parser.Options{}),
	})
}

// reply is the envelope of Prometheus's HTTP API.
type reply struct {
	Status    string     `json:"status"`
	Data      *replyData `json:"data,omitempty"`
	ErrorType string     `json:"errorType,omitempty"`
	Error     string     `json:"error,omitempty"`
	Warnings  []string   `json:"warnings,omitempty"`
	Infos     []string   `json:"infos,omitempty"`
	IsPartial bool       `json:"isPartial,omitempty"`
}

type replyData struct {
	ResultType parser.ValueType `json:"resultType"`
	Result     parser.Value     `json:"result"`
}

// evaluate answers /api/v1/query or /api/v1/query_range as Prometheus does, but for the fault.
func (l *Landscape) evaluate(r *http.Request, fault Fault, scrape func(target)) (status int, body []byte) {
	encode := func(status int, answer reply) (int, []byte) {
		body, err := json.Marshal(answer)
		if err != nil {
			return http.StatusInternalServerError, []byte(err.Error())
		}
		return status, body
	}
	query, err := l.newQuery(r, func(t target) {
		l.mutex.RLock()
		defer l.mutex.RUnlock()
		if fault != EmptyResult {
			scrape(t)
		}
	})
	if err != nil {
		return encode(http.StatusBadRequest, reply{Status: "error", ErrorType: "bad_data", Error: err.Error()})
	}
	defer query.Close()
	result := query.Exec(r.Context())
	if result.Err != nil {
		return encode(http.StatusUnprocessableEntity, reply{Status: "error", ErrorType: "execution", Error: result.Err.Error()})
	}

	answer := reply{Status: "success", Data: &replyData{ResultType: result.Value.Type(), Result: result.Value}, IsPartial: fault == IsPartial}
	answer.Warnings, answer.Infos = result.Warnings.AsStrings(query.String(), 10, 10)
	if fault == Warnings {
		answer.Warnings = append(answer.Warnings, "partial response: store eu-2 did not answer")
	}
	if fault == NaN {
		spoil(result.Value)
	}
	return encode(http.StatusOK, answer)
}

func (l *Landscape) newQuery(r *http.Request, scrape func(target)) (promql.Query, error) {
	now := time.Now()
	source := queryable(now, scrape)
	expression := r.FormValue("query")
	var invalid error
	seconds := func(name string) time.Duration {
		value, err := strconv.ParseFloat(r.FormValue(name), 64)
		if err != nil {
			invalid = fmt.Errorf("invalid parameter %q", name)
		}
		return time.Duration(math.Round(value*1000)) * time.Millisecond
	}
	instant := func(name string) time.Time { return time.Unix(0, 0).Add(seconds(name)) }

	if r.URL.Path == "/api/v1/query" {
		if r.FormValue("time") != "" {
			now = instant("time")
		}
		if invalid != nil {
			return nil, invalid
		}
		return l.engine.NewInstantQuery(r.Context(), source, nil, expression, now)
	}
	start := instant("start")
	end := instant("end")
	step := seconds("step")
	switch {
	case invalid != nil:
		return nil, invalid
	case end.Before(start) || step <= 0:
		return nil, errors.New("the range must run forward in positive steps")
	case end.Sub(start)/step > maxRangePoints:
		return nil, errors.New("the range has over 11,000 points")
	}
	return l.engine.NewRangeQuery(r.Context(), source, nil, expression, start, end, step)
}

func spoil(value parser.Value) {
	switch result := value.(type) {
	case promql.Vector:
		for i := range result {
			result[i].F = math.NaN()
		}
	case promql.Matrix:
		for _, series := range result {
			for i := range series.Floats {
				series.Floats[i].F = math.NaN()
			}
		}
	}
}

func (l *Landscape) answerCentrally(w http.ResponseWriter, r *http.Request) {
	status, body := l.evaluate(r, NoFault, func(t target) {
		for _, shoot := range l.shoots {
			shoot.scrape(t.with("cluster", shoot.TechnicalID()))
		}
	})
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no answer
}
