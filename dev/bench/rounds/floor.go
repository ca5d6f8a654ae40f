package rounds

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// floorWorkers is the default of INVENTORY_WORKERS.
const floorWorkers = 64

// floorAlone halts the collector meanwhile, because what it does between rounds would slow the floor and flatter the ratio.
func (s *site) floorAlone(ctx context.Context) (_ time.Duration, err error) {
	if err := syscall.Kill(s.collector.PID(), syscall.SIGSTOP); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, syscall.Kill(s.collector.PID(), syscall.SIGCONT)) }()
	return s.floor(ctx)
}

// floor is the least that any collector must do: for each shoot a handshake,
// the same request, and one single-row commit. It decodes nothing.
func (s *site) floor(ctx context.Context) (time.Duration, error) {
	form := url.Values{"query": {shootmetrics.InventoryQuery("")}}.Encode()
	clients := make([]*http.Client, len(s.Shoots))
	for i, shoot := range s.Shoots {
		_, _, ca := shoot.Credentials()
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(ca)
		clients[i] = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots}}}
	}

	started := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(floorWorkers)
	for i, shoot := range s.Shoots {
		group.Go(func() error {
			size, err := ask(ctx, clients[i], shoot, form)
			if err == nil {
				_, err = s.Admin.Exec(ctx, "INSERT INTO floor VALUES ($1, $2) ON CONFLICT (shoot) DO UPDATE SET bytes = excluded.bytes", i, size)
			}
			return err
		})
	}
	err := group.Wait()
	return time.Since(started), err
}

func ask(ctx context.Context, client *http.Client, shoot *landscape.Shoot, form string) (int64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, shoot.URL()+"/api/v1/query", strings.NewReader(form))
	if err != nil {
		return 0, err
	}
	username, password, _ := shoot.Credentials()
	request.SetBasicAuth(username, password)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s answered %s", shoot.Name, response.Status)
	}
	return io.Copy(io.Discard, response.Body)
}

// hostTables have statistics on any running host. Ours start without, as after an install.
const hostTables = "tenant.organizations, tenant.clusters, tenant.node_pools, tenant.projects, tenant.namespaces, tenant.cluster_outbox"

func (s *site) prepareFloor(ctx context.Context) error {
	if err := s.Database.Exec(ctx, "CREATE TABLE floor (shoot integer PRIMARY KEY, bytes integer); ANALYZE "+hostTables); err != nil {
		return err
	}
	_, err := s.floor(ctx) // has the simulator evaluate each answer, before anything is timed
	return err
}
