//go:build e2e

// Package query compares `fleetview query` with the shell loop that an operator would write.
package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/dev/bench/figures"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

const (
	shoots   = 200
	projects = 10
	repeats  = 5
	promQL   = "count(kube_node_info)"
)

// loop is spared the second request for each shoot's CA, and the check of the certificate.
const loop = `
kubectl get shoots --all-namespaces --no-headers -o custom-columns=:metadata.namespace,:metadata.name | while read -r namespace name; do
  set -- $(kubectl -n "$namespace" get secret "$name.monitoring" \
    -o go-template='{{index .metadata.annotations "prometheus-url"}} {{base64decode .data.username}}:{{base64decode .data.password}}')
  curl --silent --fail --insecure --user "$2" --data-urlencode "query=$QUERY" "$1/api/v1/query"
done`

// Run returns query_over_shell_loop, the same with bcrypt in the ingress, and the seconds behind them.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	command, err := process.Build(ctx, "fleetview")
	if err != nil {
		return nil, err
	}
	kubectl, err := localpg.Conda(ctx, "kubectl", "kubectl", "kubernetes-client")
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "fleetview-kubectl-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(home)
	api, err := realstack.StartAPIServer(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, api.Close()) }()
	monitoring, err := populate(ctx, api)
	if err != nil {
		return nil, err
	}
	defer monitoring.Close()

	env := process.Env{"KUBECONFIG": api.Kubeconfig, "HOME": home, "PATH": kubectl + ":" + os.Getenv("PATH"), "QUERY": promQL}
	results := map[string]float64{}
	for _, suffix := range []string{"", "_bcrypt"} {
		fmt.Fprintf(log, "Asking %d shoots%s\n", shoots, strings.ReplaceAll(suffix, "_", ", with "))
		monitoring.CheckWithBcrypt(suffix != "")
		byLoop, err := seconds(ctx, env, `"3"]`, "/bin/sh", "-c", loop)
		if err != nil {
			return nil, err
		}
		var byCommand []float64
		for range repeats {
			took, err := seconds(ctx, env, ",3,\n", command, "query", "-o", "csv", promQL)
			if err != nil {
				return nil, err
			}
			byCommand = append(byCommand, took)
		}
		results["query_loop_seconds"+suffix] = byLoop
		results["query_seconds"+suffix] = figures.Median(byCommand)
		results["query_over_shell_loop"+suffix] = byLoop / figures.Median(byCommand)
	}
	return results, nil
}

// populate puts all shoots on one seed, behind one Prometheus that sees three nodes.
func populate(ctx context.Context, api *realstack.APIServer) (*realstack.Monitoring, error) {
	if err := api.Populate(ctx, realstack.Workload{Nodes: []realstack.Node{{Name: "a"}, {Name: "b"}, {Name: "c"}}}); err != nil {
		return nil, err
	}
	monitoring, err := api.StartMonitoring(ctx, realstack.MonitoringOptions{})
	if err != nil {
		return nil, err
	}
	for i := range shoots {
		namespace := fmt.Sprint("garden-", i%projects)
		if i < projects {
			err = api.CreateProject(ctx, namespace, "")
		}
		if err == nil {
			err = api.CreateShoot(ctx, realstack.Shoot{Namespace: namespace, Name: fmt.Sprint("s", i)}, monitoring)
		}
		if err != nil {
			monitoring.Close()
			return nil, err
		}
	}
	return monitoring, nil
}

// seconds fails unless the output has each shoot's answer.
func seconds(ctx context.Context, env process.Env, answer, program string, args ...string) (float64, error) {
	started := time.Now()
	result, err := process.Run(ctx, program, env, args...)
	took := time.Since(started)
	if answers := strings.Count(result.Stdout, answer); err == nil && answers != shoots {
		err = fmt.Errorf("%s got %d answers: %.1000s", program, answers, result.Stderr)
	}
	return took.Seconds(), err
}
