package cli

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetview-dev/fleetview/fleetview/internal/staff"
	"github.com/fleetview-dev/fleetview/fleetview/internal/target"
	"github.com/fleetview-dev/fleetview/fleetview/internal/up"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

type staffSettings struct {
	URL   settings.URL    `env:"FLEETVIEW_URL" help:"the staff API, such as https://fleet.example.com; the running fleetview up when unset"`
	Token settings.Secret `env:"FLEETVIEW_TOKEN" help:"a token for it, from collector token create"`
}

func reportCommand(kube *kubeFlags, report staff.Report) *cobra.Command {
	command := &cobra.Command{
		Use:   report.Name + " [SEARCH]",
		Short: report.Summary,
		Long: report.Summary + ". Caveats go to standard error.\nA search chooses the clusters. One that starts with a minus goes after --.\n\n" +
			"Settings, as environment variables:\n" + settings.Usage[staffSettings](),
		Example:           report.Example,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	parameters := url.Values{}
	for _, filter := range report.Filters {
		addFilter(command, filter, parameters)
	}
	format := outputFlag(command)

	command.RunE = func(command *cobra.Command, words []string) error {
		if len(words) > 0 {
			// An unset variable in a script must not widen the list.
			if slices.ContainsFunc(words, func(word string) bool { return strings.TrimSpace(word) == "" }) {
				return errors.New("the search is empty")
			}
			parameters.Set("query", strings.Join(words, " "))
		}
		client, err := staffClient(kube)
		if err != nil {
			return err
		}
		return report.Print(command.Context(), client, parameters, *format, os.Stdout, os.Stderr)
	}
	return command
}

func addFilter(command *cobra.Command, filter staff.Filter, to url.Values) {
	set := func(typed string) error {
		if to.Has(filter.Parameter) {
			return errors.New("an earlier flag has set that already")
		}
		value, err := filter.Value(typed)
		to.Set(filter.Parameter, value)
		return err
	}
	if filter.IsSwitch {
		command.Flags().BoolFunc(filter.Flag, filter.Usage, set)
	} else {
		command.Flags().Func(filter.Flag, filter.Usage, set)
	}
}

func staffClient(kube *kubeFlags) (staff.Client, error) {
	config, err := settings.Load[staffSettings]()
	switch {
	case err != nil:
		return staff.Client{}, err
	case (config.URL == "") != (config.Token == ""):
		return staff.Client{}, errors.New("FLEETVIEW_URL and FLEETVIEW_TOKEN go together: set both, or neither for the running `fleetview up`")
	case config.URL != "" && *kube != kubeFlags{}:
		return staff.Client{}, errors.New("--kubeconfig and --context choose a running `fleetview up`, but FLEETVIEW_URL is set")
	case config.URL != "":
		// People copy the address of the overview.
		return staff.Client{URL: strings.TrimSuffix(string(config.URL), "/platform"), Token: string(config.Token)}, nil
	}
	instance, err := runningUp(kube)
	if err != nil {
		return staff.Client{}, err
	}
	fmt.Fprintf(os.Stderr, "From `fleetview up` for %s.\n", instance.Garden)
	return staff.Client{URL: instance.URL, Token: instance.Token}, nil
}

// runningUp lets the kubeconfig choose if the flags name one, or if several run.
func runningUp(kube *kubeFlags) (up.Instance, error) {
	running, err := up.Running()
	if err != nil {
		return up.Instance{}, err
	}
	if len(running) == 0 {
		return up.Instance{}, errors.New("no `fleetview up` is running: start one, or set FLEETVIEW_URL and FLEETVIEW_TOKEN")
	}
	if len(running) == 1 && *kube == (kubeFlags{}) {
		return running[0], nil
	}
	access, err := kube.access()
	if err != nil {
		return up.Instance{}, err
	}
	config, contextNamespace, err := target.Load(access)
	if err != nil {
		return up.Instance{}, fmt.Errorf("choose among the running `fleetview up`: %w", err)
	}
	// `fleetview up` tries these in the same order.
	wanted := [][]string{nil, {contextNamespace}}
	if len(access.Namespaces) > 0 {
		wanted = [][]string{slices.Compact(slices.Sorted(slices.Values(access.Namespaces)))}
	}
	for _, namespaces := range wanted {
		for _, instance := range running {
			if instance.Server == config.Host && slices.Equal(instance.Namespaces, namespaces) {
				return instance, nil
			}
		}
	}
	var others []string
	for _, instance := range running {
		others = append(others, instance.Garden)
	}
	return up.Instance{}, fmt.Errorf("no `fleetview up` is running for this context and GARDEN_NAMESPACES, only for %s", strings.Join(others, ", and for "))
}
