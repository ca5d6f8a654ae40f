package promresolver

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

const (
	// VictoriaMetrics quotes the whole query in an error, and gives the reason last.
	errorBodyBytes = 128 << 10
	excerptHead    = 80
	excerptTail    = 260
)

// redactor takes what is secret out of the text of an answer.
type redactor func(text string, answer *http.Response) string

// statusFailure words an answer whose status is not 2xx.
func statusFailure(host string, response *http.Response, redact redactor) error {
	kind := KindBadResponse
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized:
		return failure(KindUnauthorized, "%s refused the credentials with 401: %q", host, reasonIn(response, redact))
	case code/100 == 3:
		return failure(kind, "%s answered with a redirect (%d), which is never followed", host, code)
	case code == http.StatusForbidden, code == http.StatusTooManyRequests, code >= 500:
		kind = KindUnreachable
	}
	return failure(kind, "%s answered %d %s: %q", host, response.StatusCode, http.StatusText(response.StatusCode), reasonIn(response, redact))
}

// reasonIn returns the server's own words, as one short line.
func reasonIn(response *http.Response, redact redactor) string {
	body, err := io.ReadAll(io.LimitReader(response.Body, errorBodyBytes))
	var reply struct{ Error string }
	if json.Unmarshal(body, &reply) != nil {
		reply.Error = string(body)
	}
	line := strings.Join(strings.Fields(redact(reply.Error, response)), " ")
	// The end of a body that was cut off may be the start of a secret, which redact does not know.
	switch whole := err == nil && len(body) < errorBodyBytes; {
	case !whole:
		return line[:min(len(line)/2, excerptHead)]
	case len(line) > excerptHead+excerptTail:
		return line[:excerptHead] + " ... " + line[len(line)-excerptTail:]
	}
	return line
}
