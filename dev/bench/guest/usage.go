//go:build e2e

package guest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

// usage is what a Prometheus has in use, or has added to that.
type usage struct{ heapMiB, cpuSeconds float64 }

var (
	heapLine = regexp.MustCompile(`(?m)^go_memstats_heap_inuse_bytes (.+)$`)
	cpuLine  = regexp.MustCompile(`(?m)^process_cpu_seconds_total (.+)$`)
)

func usageOf(ctx context.Context, prometheus *realstack.Store) (usage, error) {
	page, err := get(ctx, prometheus.URL+"/metrics?name[]=go_memstats_heap_inuse_bytes&name[]=process_cpu_seconds_total")
	if err != nil {
		return usage{}, err
	}
	heap := heapLine.FindSubmatch(page)
	cpu := cpuLine.FindSubmatch(page)
	if heap == nil || cpu == nil {
		return usage{}, errors.New("the metrics of Prometheus lack its heap or its CPU")
	}
	bytes, heapErr := strconv.ParseFloat(string(heap[1]), 64)
	seconds, cpuErr := strconv.ParseFloat(string(cpu[1]), 64)
	return usage{bytes / (1 << 20), seconds}, errors.Join(heapErr, cpuErr)
}

// added returns the most heap that some work adds to an idle Prometheus, garbage included, and the CPU that it takes.
func added(ctx context.Context, prometheus *realstack.Store, work func() error) (most usage, _ error) {
	// The first collection only moves what is pooled to where the second finds it.
	for range 2 {
		if _, err := get(ctx, prometheus.URL+"/debug/pprof/heap?gc=1"); err != nil {
			return most, err
		}
	}
	idle, err := usageOf(ctx, prometheus)
	if err != nil {
		return most, err
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return most, err
		case <-time.After(25 * time.Millisecond):
		}
		busy, err := usageOf(ctx, prometheus)
		if err != nil {
			return most, errors.Join(err, <-done)
		}
		most = usage{max(most.heapMiB, busy.heapMiB-idle.heapMiB), busy.cpuSeconds - idle.cpuSeconds}
	}
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
