package hostileload

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// site is an organization API with its two tenants.
type site struct {
	landscape         *landscape.Landscape
	api               *process.Process
	tenant, neighbour *fundamentdb.Organization
	shoots            []*landscape.Shoot
	crowded           *landscape.Shoot
	// end is that of all ranges, so that the simulator evaluates each only once.
	end time.Time

	served, refused atomic.Int64
}

// call is a request in JSON, which takes the server more memory and time than protobuf.
type call struct {
	organization *fundamentdb.Organization
	user         int
	// body is without its braces.
	method, body string
	// deaf means that the answer is never read.
	deaf bool
}

func (s *site) span(length time.Duration, step int) string {
	return fmt.Sprintf(`"start":%q,"end":%q,"stepSeconds":%d`, s.end.Add(-length).Format(time.RFC3339), s.end.Format(time.RFC3339), step)
}

func (s *site) ofCluster(i int) string { return fmt.Sprintf(`"clusterId":%q`, s.shoots[i].ClusterID) }

var client = &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 1000}}

func (s *site) send(ctx context.Context, c call) (*http.Response, error) {
	service := "MetricsService"
	contentType := "application/json"
	body := []byte("{" + c.body + "}")
	if c.method == "ListClusters" {
		service = "ClusterService"
	}
	if strings.HasPrefix(c.method, "Stream") {
		contentType = "application/connect+json"
		body = append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(body))), body...)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.api.URL+"/organization.v1."+service+"/"+c.method, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{
		"Content-Type": {contentType}, "Fun-Organization": {c.organization.ID.String()},
		"Authorization": {"Bearer " + tokens.Tenant(secret, c.organization.Members[c.user].User, c.organization.ID)},
	}
	return client.Do(request)
}

// ask returns the answer of a unary call that must succeed.
func (s *site) ask(ctx context.Context, c call) ([]byte, error) {
	response, err := s.send(ctx, c)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || bytes.Contains(answer, []byte("UNREACHABLE"))) {
		err = fmt.Errorf("%s of %s answered %d: %.300s", c.method, c.organization.Name, response.StatusCode, answer[max(0, len(answer)-300):])
	}
	return answer, err
}

// hammer repeats a call until ctx ends, with a pause only after a refusal.
func (s *site) hammer(ctx context.Context, c call) {
	for ctx.Err() == nil {
		response, err := s.send(ctx, c)
		if err != nil {
			continue
		}
		start, _ := io.ReadAll(io.LimitReader(response.Body, 100)) // an answer that breaks off is repeated too
		refused := bytes.Contains(start, []byte("resource_exhausted"))
		switch {
		case refused:
			s.refused.Add(1)
			time.Sleep(500 * time.Millisecond)
		case c.deaf:
			<-ctx.Done()
		case response.StatusCode == http.StatusOK:
			s.served.Add(1)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}

// defaultCall asks for the default length and step.
func (s *site) defaultCall(ctx context.Context) (time.Duration, error) {
	c := call{organization: s.tenant, method: "GetClusterWorkloadTimeSeries", body: fmt.Sprintf(`"end":%q`, s.end.Format(time.RFC3339))}
	if _, err := s.ask(ctx, call{organization: s.tenant, method: c.method, body: s.ofCluster(0) + "," + c.body}); err != nil {
		return 0, err // the simulator has now evaluated it
	}
	c.method = "GetOrgWorkloadTimeSeries"
	started := time.Now()
	answer, err := s.ask(ctx, c)
	if err != nil {
		return 0, err
	}
	took := time.Since(started)
	var series pb.GetOrgWorkloadTimeSeriesResponse
	if err := protojson.Unmarshal(answer, &series); err != nil {
		return 0, err
	}
	pods := series.GetPodCount()
	if len(pods) != 7*24*12+1 || pods[0].GetValue() != 4*tenantClusters {
		return 0, fmt.Errorf("the default call has %d samples, and not a week of %d pods: %.300s", len(pods), 4*tenantClusters, answer)
	}
	return took, nil
}

// timeNeighbour returns the seconds that the neighbour's calls took, by method.
func (s *site) timeNeighbour(ctx context.Context, duration time.Duration) (map[string][]float64, error) {
	times := map[string][]float64{}
	for deadline := time.Now().Add(duration); time.Now().Before(deadline); {
		for _, c := range []call{{method: "ListClusters"}, {method: "GetOrgWorkloadMetrics"}, {method: "GetOrgWorkloadTimeSeries", body: s.span(week, 300)}} {
			time.Sleep(50 * time.Millisecond)
			c.organization = s.neighbour
			started := time.Now()
			if _, err := s.ask(ctx, c); err != nil {
				return nil, err
			}
			times[c.method] = append(times[c.method], time.Since(started).Seconds())
		}
	}
	return times, nil
}
