package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// Explanation names something for an operator, and says what to do about it. A value
// that a newer release wrote is explained by its own spelling, with no advice.
type Explanation struct{ Name, Advice string }

// FailureKind is the cause of a failed collection.
type FailureKind string

// The kinds, spelled as in the database and in searches.
const (
	FailureNoShoot        FailureKind = "no_shoot"
	FailureAmbiguousShoot FailureKind = "ambiguous_shoot"
	FailureNoMonitoring   FailureKind = "no_monitoring"
	FailureGarden         FailureKind = "garden"
	FailureRefusedURL     FailureKind = "refused_url"
	FailureUnreachable    FailureKind = "unreachable"
	FailureTLS            FailureKind = "tls"
	FailureTimeout        FailureKind = "timeout"
	FailureUnauthorized   FailureKind = "unauthorized"
	FailureNoData         FailureKind = "no_data"
	FailureBadResponse    FailureKind = "bad_response"
	FailureStore          FailureKind = "store"
)

var failures = map[FailureKind]Explanation{
	FailureNoShoot: {"No Shoot",
		"Check that the Shoot exists, that it carries the label or UID that the error names, and that its Project is one that Fleetview follows."},
	FailureAmbiguousShoot: {"Several Shoots",
		"Take the cluster-id label off every Shoot but the cluster's own."},
	FailureNoMonitoring: {"No monitoring",
		"Check that monitoring is on in the Shoot's gardenlet, then reconcile the Shoot."},
	FailureGarden: {"Garden API",
		"Check that the garden is up and that garden-access runs. The command collector doctor tests our rights there."},
	FailureRefusedURL: {"Refused URL",
		"Read the monitoring secret's annotation prometheus-url, which project members can edit. If it is right, add its domain to PROMETHEUS_ALLOWED_HOSTS."},
	FailureUnreachable: {"Unreachable",
		"Check the seed's ingress, the shoot's Prometheus pod, and that our network policy lets us reach them."},
	FailureTLS: {"Untrusted certificate",
		"If the seed's wildcard certificate comes from a private CA, add that CA to PROMETHEUS_CA_FILE."},
	FailureTimeout: {"Timeout",
		"Check the load on the shoot's Prometheus and on the database, or raise INVENTORY_TIMEOUT."},
	FailureUnauthorized: {"Password refused",
		"During a credential rotation this passes within minutes. If it lasts, reconcile the Shoot to restore its secret."},
	FailureNoData: {"No data",
		"Check kube-state-metrics in the shoot's control plane. With a central store, check the remote write and PROMETHEUS_CLUSTER_LABEL."},
	FailureBadResponse: {"Bad response",
		"Check that the URL leads to Prometheus and not to a proxy or a login page. For a partial answer, check the central store."},
	FailureStore: {"Not stored",
		"Read the database's message. The command collector doctor tests the schema and our grants."},
}

// FailureKinds returns them all, in alphabetical order.
func FailureKinds() []FailureKind { return slices.Sorted(maps.Keys(failures)) }

// Explain says what to do about the failure.
func (k FailureKind) Explain() Explanation { return cmp.Or(failures[k], Explanation{Name: string(k)}) }

// Permanent reports whether the failure needs a person, so that an early retry is of no use.
func (k FailureKind) Permanent() bool {
	return k == FailureAmbiguousShoot || k == FailureRefusedURL || k == FailureBadResponse
}
