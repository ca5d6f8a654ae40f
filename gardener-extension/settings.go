package main

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetview-dev/fleetview/gardener-extension/internal/objects"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Settings are the extension's environment variables.
type Settings struct {
	settings.Process
	Kubeconfig      string `env:"SEED_KUBECONFIG" help:"a kubeconfig file for the seed; client-go's usual rules apply when unset"`
	Namespace       string `env:"EXTENSION_NAMESPACE,required" help:"the namespace that the extension runs in, for its leader and heartbeat leases"`
	Image           string `env:"KUBE_STATE_METRICS_IMAGE" envDefault:"registry.k8s.io/kube-state-metrics/kube-state-metrics:v2.20.0" help:"the image to run for each shoot"`
	SampleLimit     limit  `env:"SAMPLE_LIMIT" envDefault:"115000" help:"the most series that the job tenant-metrics may store for a shoot"`
	NodeSampleLimit limit  `env:"NODE_SAMPLE_LIMIT" envDefault:"5000" help:"the most series that the job tenant-cadvisor may store for a node"`
	MemoryLimit     memory `env:"EXPORTER_MEMORY_LIMIT" envDefault:"1Gi" help:"the memory limit of each shoot's kube-state-metrics, such as 1Gi"`
}

func (s Settings) objects() objects.Options {
	return objects.Options{Image: s.Image, SampleLimit: int64(s.SampleLimit), NodeSampleLimit: int64(s.NodeSampleLimit), MemoryLimit: s.MemoryLimit.quantity}
}

// limit refuses 0, which Prometheus would read as no limit at all.
type limit int64

func (l *limit) UnmarshalText(text []byte) error {
	parsed, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil || parsed < 1 {
		return fmt.Errorf("%q is not a whole number from 1 to 2147483647", text)
	}
	*l = limit(parsed)
	return nil
}

// memory refuses what is below the request, as 512 and 512m are.
type memory struct{ quantity resource.Quantity }

func (m *memory) UnmarshalText(text []byte) (err error) {
	m.quantity, err = resource.ParseQuantity(string(text))
	if err != nil || m.quantity.Cmp(objects.MinimumMemory) < 0 {
		return fmt.Errorf("%q is not a quantity of at least %s", text, objects.MinimumMemory.String())
	}
	return nil
}
