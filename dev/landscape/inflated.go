package landscape

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/prometheus/client_golang/api"
)

// Inflated returns a client whose shoot seems that many times as large to a census. All other answers stay true.
func Inflated(client api.Client, factor int) api.Client { return inflated{client, factor} }

type inflated struct {
	api.Client
	factor int
}

func (c inflated) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	const census = "count(last_over_time("
	form, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, nil, err
	}
	body := strings.ReplaceAll(string(form), url.QueryEscape(census), url.QueryEscape(fmt.Sprint(c.factor, "*", census)))
	changed, err := http.NewRequestWithContext(ctx, request.Method, request.URL.String(), strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	changed.Header = request.Header
	return c.Client.Do(ctx, changed)
}
