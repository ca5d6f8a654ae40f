package gardenconn

import (
	"errors"
	"fmt"

	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Prometheus says where metrics come from. Embed it.
type Prometheus struct {
	Mode           Mode      `env:"PROMETHEUS_URL" envDefault:"per-shoot" help:"per-shoot, mock, or the URL of one central store"`
	ClusterLabel   LabelName `env:"PROMETHEUS_CLUSTER_LABEL" envDefault:"cluster" help:"the label that holds a shoot's technical id in a central store"`
	HTTPConfigFile string    `env:"PROMETHEUS_HTTP_CONFIG" help:"a file in Prometheus's HTTP client format, with a central store's authentication and headers"`
	CAFile         string    `env:"PROMETHEUS_CA_FILE" help:"a PEM file of roots to trust beside the system's and the shoot's"`
	AllowedHosts   Hosts     `env:"PROMETHEUS_ALLOWED_HOSTS" help:"comma-separated domains that a shoot's Prometheus must be in, such as ingress.example.com; the Seeds' ingress domains when unset"`
}

// Mode is PerShoot, Mock, or a central store's URL.
type Mode string

// The modes that are no URL.
const (
	PerShoot Mode = "per-shoot"
	Mock     Mode = "mock"
)

// Central reports whether the mode is a URL.
func (m Mode) Central() bool { return m != PerShoot && m != Mock }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Mode) UnmarshalText(text []byte) error {
	*m = Mode(text)
	if !m.Central() {
		return nil
	}
	var url settings.URL
	err := url.UnmarshalText(text)
	*m = Mode(url)
	return err
}

// LabelName is a label that every Prometheus version accepts.
type LabelName string

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *LabelName) UnmarshalText(text []byte) error {
	*l = LabelName(text)
	if !model.LegacyValidation.IsValidLabelName(string(text)) {
		return errors.New("not a label name of letters, digits and underscores")
	}
	return nil
}

// Hosts is a comma-separated list of domains.
type Hosts []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hosts) UnmarshalText(text []byte) error {
	var entries settings.List
	if err := entries.UnmarshalText(text); err != nil {
		return err
	}
	if len(entries) == 0 {
		return errors.New("the list is empty; leave it unset for the Seeds' ingress domains")
	}
	for i, entry := range entries {
		if err := promresolver.CheckAllowedHost(entry); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	*h = Hosts(entries)
	return nil
}

// ResolverOptions reads the files that the settings name.
func (s Prometheus) ResolverOptions() (promresolver.Options, error) {
	options := promresolver.Options{AllowedHosts: s.AllowedHosts}
	if s.CAFile != "" {
		var err error
		options.ExtraRoots, err = loadRoots(s.CAFile)
		if err != nil {
			return options, fmt.Errorf("PROMETHEUS_CA_FILE: %w; it takes a PEM file", err)
		}
	}

	if !s.Mode.Central() {
		if s.HTTPConfigFile != "" {
			return options, errors.New("PROMETHEUS_HTTP_CONFIG is set, but applies only when PROMETHEUS_URL is a central store's URL")
		}
		return options, nil
	}
	options.Central = &promresolver.Central{URL: string(s.Mode), ClusterLabel: string(s.ClusterLabel), HTTP: config.DefaultHTTPClientConfig}
	if s.HTTPConfigFile != "" {
		loaded, err := loadHTTPConfig(s.HTTPConfigFile)
		if err != nil {
			return options, fmt.Errorf("PROMETHEUS_HTTP_CONFIG: %w; it takes a file in Prometheus's HTTP client format", err)
		}
		options.Central.HTTP = loaded
	}
	return options, nil
}
