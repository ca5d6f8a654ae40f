package garden_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/common/garden"
)

func TestWhatFollowsTheEndOfAWatch(t *testing.T) {
	const (
		list  = "a list"
		sound = `{"type":"ADDED","object":{"metadata":{"uid":"u","namespace":"n","name":"web","resourceVersion":"11"}}}` + "\n"
	)
	for name, c := range map[string]struct {
		rest string
		cut  bool
		want string
	}{
		"a clean end":             {want: "a watch from 11"},
		"a cut between events":    {cut: true, want: "a watch from 11"},
		"a cut within an event":   {rest: `{"type":"MODIFIED","object":{"meta`, cut: true, want: "a watch from 11"},
		"an end within an event":  {rest: `{"type":"MODIFIED","object":{"meta`, want: "a watch from 11"},
		"a bookmark":              {rest: `{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"20"}}}`, want: "a watch from 20"},
		"an expired version":      {rest: `{"type":"ERROR","object":{"kind":"Status","status":"Failure","reason":"Expired","code":410}}`, want: list},
		"an unknown type":         {rest: `{"type":"MOVED","object":{"metadata":{"resourceVersion":"20"}}}`, want: list},
		"no object":               {rest: `{"type":"MODIFIED","object":null}`, want: list},
		"a status as the object":  {rest: `{"type":"ADDED","object":{"kind":"Status","metadata":{},"code":500}}`, want: list},
		"a proxy's page of error": {rest: `<html>`, want: list},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requests := make(chan string, 100)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if !r.URL.Query().Has("watch") {
					requests <- list
					_, _ = io.WriteString(w, `{"metadata":{"resourceVersion":"10"},"items":[]}`)
					return
				}
				requests <- "a watch from " + r.URL.Query().Get("resourceVersion")
				if r.URL.Query().Get("resourceVersion") != "10" {
					<-r.Context().Done()
					return
				}
				_, _ = io.WriteString(w, sound+c.rest)
				if c.cut {
					_ = http.NewResponseController(w).Flush()
					panic(http.ErrAbortHandler)
				}
			}))
			t.Cleanup(server.Close)
			client, err := garden.NewClient(&rest.Config{Host: server.URL})
			require.NoError(t, err)
			watch := garden.WatchShoots(client, quiet, garden.NoDetails)
			go watch.Run(t.Context())

			assert.Equal(t, []string{list, "a watch from 10", c.want}, []string{<-requests, <-requests, <-requests})
			for _, shoot := range watch.Shoots() {
				assert.Equal(t, "web", shoot.Name)
			}
		})
	}
}
