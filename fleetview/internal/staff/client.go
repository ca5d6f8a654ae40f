// Package staff prints the staff API's lists.
package staff

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/text"
)

// Client calls one staff API.
type Client struct{ URL, Token string }

// Message is a request or a response of the API, by the names of its fields.
type Message map[string]json.RawMessage

// direct follows no redirect, which could only lead to a page that asks for a sign-in.
var direct = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (c Client) send(ctx context.Context, method, path string, body []byte, wantType string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := direct.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), wantType) {
		return response, nil
	}
	defer response.Body.Close()
	return nil, c.refusal(response)
}

// refusal has the API's own sentence. Another server's page would only confuse.
func (c Client) refusal(response *http.Response) error {
	said, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // the status stands without it
	var failure struct{ Message string }
	switch kind := response.Header.Get("Content-Type"); {
	case json.Unmarshal(said, &failure) == nil && failure.Message != "":
	case strings.HasPrefix(kind, "text/plain") && response.StatusCode != http.StatusNotFound && len(said) > 0:
		failure.Message = strings.TrimSpace(string(said))
	default:
		failure.Message = "is that the address of Fleetview's staff API, and of this release?"
	}
	return fmt.Errorf("%s answered %s: %s", c.URL, text.Name(response.Status), text.Line(failure.Message, 1000))
}

func (c Client) call(ctx context.Context, method string, request Message) (answer Message, _ error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	response, err := c.send(ctx, http.MethodPost, "/fleet.v1.FleetService/"+method, body, "application/json")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return answer, json.NewDecoder(response.Body).Decode(&answer)
}

// callAll returns the first page's answer, with the list of all pages.
func (c Client) callAll(ctx context.Context, method, list string, request Message) (first Message, _ error) {
	const nextToken = "nextPageToken"
	all := []json.RawMessage{}
	request["page_size"] = json.RawMessage("500")
	for {
		page, err := c.call(ctx, method, request)
		if err != nil {
			return nil, err
		}
		var items []json.RawMessage
		if page[list] != nil {
			if err := json.Unmarshal(page[list], &items); err != nil {
				return nil, err
			}
		}
		all = append(all, items...)
		if first == nil {
			first = page
		}
		request["page_token"] = page[nextToken]
		if len(page[nextToken]) <= len(`""`) {
			delete(first, nextToken)
			first[list], err = json.Marshal(all)
			return first, err
		}
	}
}

// download returns a whole CSV file, or with the method HEAD none, and what its page warns of.
func (c Client) download(ctx context.Context, method, name string, parameters url.Values) (file []byte, caveats []string, _ error) {
	response, err := c.send(ctx, method, "/platform/"+name+".csv?"+parameters.Encode(), nil, "text/csv")
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	for _, encoded := range response.Header.Values("Fleetview-Caveat") {
		caveat, err := new(mime.WordDecoder).DecodeHeader(encoded)
		if err != nil {
			return nil, nil, err
		}
		caveats = append(caveats, caveat)
	}
	file, err = io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, fmt.Errorf("the answer broke off: %w", err)
	}
	return file, caveats, nil
}
