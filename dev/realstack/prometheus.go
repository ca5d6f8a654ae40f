//go:build e2e

package realstack

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
)

func (m *Monitoring) startPrometheus(ctx context.Context, jobs []scrapeJob, interval time.Duration) (string, error) {
	every := model.Duration(interval)
	config, err := json.Marshal(struct { // JSON is YAML
		Global map[string]model.Duration `json:"global"`
		Jobs   []scrapeJob               `json:"scrape_configs"`
	}{map[string]model.Duration{"scrape_interval": every, "scrape_timeout": every}, jobs})
	if err != nil {
		return "", err
	}
	file, err := m.api.writeFile("prometheus", config)
	if err != nil {
		return "", err
	}
	port, err := freePort(ctx)
	if err != nil {
		return "", err
	}
	address := "127.0.0.1:" + port
	prometheus, err := m.start("prometheus", "--config.file="+file, "--storage.tsdb.path="+file+".data",
		"--web.listen-address="+address, "--scrape.discovery-reload-interval=200ms")
	if err != nil {
		return "", err
	}
	direct, err := api.NewClient(api.Config{Address: "http://" + address})
	if err != nil {
		return "", err
	}
	m.Prometheus = promv1.NewAPI(direct)

	if err := WaitFor(ctx, "the first scrapes", func(ctx context.Context) error { return m.scrapedAll(ctx, len(jobs)) }); err != nil {
		return "", fmt.Errorf("%w\n%s", err, prometheus.Output())
	}
	return address, nil
}

// scrapedAll accepts a target that is down for a reason that a test has arranged, but not one that timed out.
func (m *Monitoring) scrapedAll(ctx context.Context, jobs int) error {
	targets, err := m.Prometheus.Targets(ctx)
	if err != nil {
		return err
	}
	pools := map[string]bool{}
	for _, target := range targets.Active {
		pools[target.ScrapePool] = true
		arranged := target.LastError == "sample limit exceeded" || target.LastError == "server returned HTTP status 503 Service Unavailable"
		if target.Health != promv1.HealthGood && !arranged {
			return fmt.Errorf("%s is %s: %s", target.ScrapeURL, target.Health, target.LastError)
		}
	}
	if len(m.nodes) > 0 && len(pools) < jobs || len(pools) == 0 {
		return fmt.Errorf("%d of %d jobs have targets", len(pools), jobs)
	}
	// A target shows its health just before its samples are committed.
	stored, err := m.Query(ctx, "up")
	if err == nil && len(stored) < len(targets.Active) {
		return fmt.Errorf("%d of %d targets are stored", len(stored), len(targets.Active))
	}
	return err
}

// Query evaluates an instant query that returns a vector.
func (m *Monitoring) Query(ctx context.Context, query string) (model.Vector, error) {
	value, _, _, err := m.Prometheus.Query(ctx, query, time.Time{})
	if err != nil {
		return nil, err
	}
	vector, ok := value.(model.Vector)
	if !ok {
		return nil, fmt.Errorf("%s returned a %s", query, value.Type())
	}
	return vector, nil
}
