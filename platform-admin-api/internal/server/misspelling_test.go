package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func (s *service) post(path, contentType, message string) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.server.URL+path, strings.NewReader(message))
	require.NoError(s.t, err)
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{status: response.StatusCode, header: response.Header, body: string(body), cut: err}
}

func TestAMisspelledFieldOrEnumValueIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t, &sample.Fleet{})
	send := func(method, message string) []reply {
		path := "/fleet.v1.FleetService/" + method
		return []reply{
			s.post(path, "application/json", message),
			s.post(path, "application/json; charset=utf-8", message),
			s.fetch(s.client, path+"?encoding=json&message="+url.QueryEscape(message)),
		}
	}
	for _, r := range send("ListClusters", `{"filter": "CLUSTER_FILTER_STALE", "page_size": 1, "orderBy": 1}`) {
		assert.Equal(t, http.StatusOK, r.status, r.body)
	}

	methods := fleetv1.File_fleet_v1_fleet_proto.Services().Get(0).Methods()
	for m := range methods.Len() {
		messages, fields := []string{`{"misspelled": 1}`}, methods.Get(m).Input().Fields()
		for f := range fields.Len() {
			if fields.Get(f).Enum() != nil {
				messages = append(messages, fmt.Sprintf(`{%q: "misspelled"}`, fields.Get(f).JSONName()))
			}
		}
		for _, message := range messages {
			for _, r := range send(string(methods.Get(m).Name()), message) {
				assert.Equal(t, http.StatusBadRequest, r.status, message)
				assert.Contains(t, r.body, "misspelled", message)
			}
		}
	}
}
