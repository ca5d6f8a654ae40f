package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetview-dev/fleetview/fleetview/internal/query"
	"github.com/fleetview-dev/fleetview/fleetview/internal/target"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// mostSeries is about what fits into the resolver's largest answer.
const mostSeries = 100_000

func queryCommand(kube *kubeFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "query PROMQL",
		Short: "Ask every awake shoot's Prometheus at once",
		Long: "Ask every awake shoot's Prometheus at once. It needs only the garden's kubeconfig.\n" +
			"The exit status is 3 if a shoot did not answer.\n\nSettings, as environment variables:\n" + settings.Usage[gardenconn.Prometheus](),
		Example:           "  fleetview query 'count by (kubelet_version) (kube_node_info)'\n  fleetview query --project acme -l stage=live -o json 'up == 0'",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	q := query.Query{Progress: service.Progress("Asking: %d of %d shoots done")}
	flags := command.Flags()
	projects := flags.StringSlice("project", nil, "only the Shoots of these Projects, by their `names`")
	flags.StringVarP(&q.Selector, "selector", "l", "", "only the Shoots with these `labels`, as for kubectl")
	flags.IntVar(&q.Limit, "limit", 1000, "the most `series` that one shoot may answer with")
	flags.DurationVar(&q.Timeout, "timeout", 30*time.Second, "how long one shoot may take")
	format := outputFlag(command)

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		// An unset variable in a script must not widen the query to the whole fleet.
		noProject := flags.Changed("project") && (len(*projects) == 0 || slices.Contains(*projects, ""))
		switch {
		case len(args) != 1:
			return errors.New("give one query, in quotes, such as 'count(kube_node_info)'")
		case noProject, flags.Changed("selector") && q.Selector == "":
			return errors.New("--project and --selector must not be empty")
		case q.Limit < 1 || q.Limit > mostSeries || q.Timeout <= 0:
			return fmt.Errorf("--limit takes a number from 1 to %d, and --timeout a positive duration", mostSeries)
		}
		if _, err := labels.Parse(q.Selector); err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
		q.Expression, err = query.Parse(args[0])
		if err != nil {
			return err
		}
		report, err := runQuery(command.Context(), q, kube, *projects)
		if err != nil {
			return err
		}
		if err := report.Write(os.Stdout, os.Stderr, *format); err != nil {
			return err
		}
		if len(report.Failed) > 0 {
			return errUnanswered
		}
		return nil
	}
	return command
}

func runQuery(ctx context.Context, q query.Query, kube *kubeFlags, projects []string) (query.Report, error) {
	prometheus, err := settings.Load[gardenconn.Prometheus]()
	if err != nil {
		return query.Report{}, err
	}
	if prometheus.Mode == gardenconn.Mock {
		return query.Report{}, errors.New("PROMETHEUS_URL=mock answers no query: unset it")
	}
	options, err := prometheus.ResolverOptions()
	if err != nil {
		return query.Report{}, err
	}
	access, err := kube.access()
	if err != nil {
		return query.Report{}, err
	}
	garden, err := target.Find(ctx, access, projects)
	if err != nil {
		return query.Report{}, err
	}
	if len(garden.Namespaces) > 0 && len(projects) == 0 {
		fmt.Fprintf(os.Stderr, "Asking only %s.\n", garden)
	}
	return q.Run(ctx, garden, options)
}
