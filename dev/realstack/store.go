//go:build e2e

package realstack

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/prompb"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// The kinds of Store.
const (
	Prometheus3     = "Prometheus 3"
	Prometheus2     = "Prometheus 2.34"
	VictoriaMetrics = "VictoriaMetrics"
)

// Store is a central store with its default limits, which takes remote writes.
type Store struct {
	*process.Process
	URL  string
	kind string
}

// StartStore keeps its data in dir, and returns once it is ready.
func StartStore(ctx context.Context, kind, dir string) (*Store, error) {
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	address := "127.0.0.1:" + port
	args := []string{"--config.file=" + os.DevNull, "--storage.tsdb.path=" + dir, "--web.listen-address=" + address, "--web.enable-remote-write-receiver"}
	var binary string
	switch kind {
	case Prometheus3:
		binary, err = tool("prometheus")
	case Prometheus2:
		binary, err = localpg.Conda(ctx, "prometheus-2.34", "prometheus", "prometheus=2.34")
		binary = filepath.Join(binary, "prometheus")
	default:
		binary, err = tool("victoria-metrics")
		args = []string{"-storageDataPath=" + dir, "-httpListenAddr=" + address}
	}
	if err != nil {
		return nil, err
	}
	store := &Store{URL: "http://" + address, kind: kind}
	store.Process, err = process.Start(binary, nil, args...)
	if err != nil {
		return nil, err
	}
	if err := WaitFor(ctx, kind, func(ctx context.Context) error { return store.send(ctx, http.MethodGet, "/-/ready", nil) }); err != nil {
		store.Kill()
		return nil, fmt.Errorf("%w\n%s", err, store.Output())
	}
	return store, nil
}

// Write returns once queries see all batches.
func (s *Store) Write(ctx context.Context, batches ...[]prompb.TimeSeries) error {
	for _, batch := range batches {
		body, err := (&prompb.WriteRequest{Timeseries: batch}).Marshal()
		if err == nil {
			err = s.send(ctx, http.MethodPost, "/api/v1/write", snappy.Encode(nil, body))
		}
		if err != nil {
			return err
		}
	}
	if s.kind == VictoriaMetrics {
		return s.send(ctx, http.MethodGet, "/internal/force_flush", nil)
	}
	return nil
}

func (s *Store) send(ctx context.Context, method, path string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %s with %s: %s", s.kind, path, response.Status, answer)
	}
	return err
}
