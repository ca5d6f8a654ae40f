package releases

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/fleetview-dev/fleetview/dev/tokens"
)

// Secret is the staff API's JWT_SECRET.
const Secret = "the secret of the upgrade tests"

// Call is a request to the staff API, with a release's answer.
type Call struct {
	Method  string          `json:"method"`
	Request json.RawMessage `json:"request"`
	Answer  json.RawMessage `json:"answer"`
}

// Send returns the answer of the staff API at a URL.
func (c Call) Send(ctx context.Context, url string) (json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/fleet.v1.FleetService/"+c.Method, bytes.NewReader(c.Request))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+tokens.Staff(Secret))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s: %s", c.Method, response.Status, answer)
	}
	return answer, err
}
