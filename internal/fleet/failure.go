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
		"Read the monitoring secret's annotation prometheus-url, which project members can edit. If it is right, set PROMETHEUS_ALLOWED_HOSTS to all the domains in use."},
	FailureUnreachable: {"Unreachable",
		"Check the seed's ingress, the shoot's Prometheus pod, and that our network policy lets us reach them."},
	FailureTLS: {"Untrusted certificate",
		"If the seed's wildcard certificate comes from a private CA, add that CA to PROMETHEUS_CA_FILE."},
	FailureTimeout: {"Timeout",
		"Check the load on the shoot's Prometheus and on the database, or raise INVENTORY_TIMEOUT."},
	FailureUnauthorized: {"Password refused",
		"During a credential rotation this passes within minutes. If it lasts, reconcile the Shoot to restore its secret."},
	FailureNoData: {"No data",
		"Check kube-state-metrics in the shoot's control plane, and the API server if the error names it. Restart a kube-state-metrics that is frozen."},
	FailureBadResponse: {"Bad response",
		"Read the error, and check that the URL leads to Prometheus and not to a proxy or a login page."},
	FailureStore: {"Not stored",
		"Read the database's message. The command collector doctor tests the schema and our grants."},
}

// centralAdvice takes the place of the advice above when all shoots are read from one central store.
var centralAdvice = map[FailureKind]string{
	FailureNoMonitoring: "Gardener has not scheduled the Shoot yet, so the central store has no name for it. Read the Shoot's last operation.",
	FailureRefusedURL:   "PROMETHEUS_URL leads to an address that Fleetview never connects to. Give the central store's own address.",
	FailureUnreachable:  "Read the central store's message. Check that the store in PROMETHEUS_URL is up, that it is within its limits, and that our network policy lets us reach it.",
	FailureTLS:          "Add the central store's CA to PROMETHEUS_CA_FILE, or to the file in PROMETHEUS_HTTP_CONFIG.",
	FailureTimeout:      "Check the load on the central store and on the database, or raise INVENTORY_TIMEOUT.",
	FailureUnauthorized: "Check the central store's credentials in the file that PROMETHEUS_HTTP_CONFIG names.",
	FailureNoData: "If the job is absent or old, check the remote write to the central store, and PROMETHEUS_CLUSTER_LABEL. " +
		"Otherwise check the cluster's kube-state-metrics and API server.",
	FailureBadResponse: "Read the central store's message. Check its query limits, that all its parts are up, and that PROMETHEUS_URL leads to its Prometheus API.",
}

// FailureKinds returns them all, in alphabetical order.
func FailureKinds() []FailureKind { return slices.Sorted(maps.Keys(failures)) }

// Name is the kind in words.
func (k FailureKind) Name() string { return cmp.Or(failures[k].Name, string(k)) }

// Advice is the GeneralAdvice, and a rare cause for each way in which an ingress fails for a host that it does not have.
func (k FailureKind) Advice(central bool) string {
	if central || (k != FailureUnreachable && k != FailureTLS && k != FailureBadResponse) {
		return k.GeneralAdvice(central)
	}
	return k.GeneralAdvice(central) +
		" If it has never worked, check that monitoring is on in the Shoot's gardenlet: with only logging on, Gardener publishes a URL and runs no Prometheus."
}

// GeneralAdvice says what to do about the failure, which depends on whether a central store was asked.
func (k FailureKind) GeneralAdvice(central bool) string {
	if central {
		return cmp.Or(centralAdvice[k], failures[k].Advice)
	}
	return failures[k].Advice
}

// Permanent reports whether the failure needs a person, so that an early retry is of no use.
func (k FailureKind) Permanent() bool {
	return k == FailureAmbiguousShoot || k == FailureRefusedURL || k == FailureBadResponse
}
