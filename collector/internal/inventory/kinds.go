package inventory

import (
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// KindStore means that the database refused the result.
const KindStore promresolver.Kind = "store"

// Permanent reports whether a failure needs a person, so that an early retry is of no use.
func Permanent(kind promresolver.Kind) bool {
	return kind == promresolver.KindAmbiguousShoot || kind == promresolver.KindRefusedURL || kind == promresolver.KindBadResponse
}

// Advice says what to do about each kind of failure.
var Advice = map[promresolver.Kind]string{
	promresolver.KindNoShoot:        "Check that the Shoot exists, carries the cluster-id label, and that its Project has the organization-id label.",
	promresolver.KindAmbiguousShoot: "Take the cluster-id label off every Shoot but the cluster's own.",
	promresolver.KindNoMonitoring:   "Check that the Shoot's purpose is not `testing` and that monitoring is on in its gardenlet, then reconcile the Shoot.",
	promresolver.KindGarden:         "Check that the garden is up and that garden-access runs; `collector doctor` tests our rights there.",
	promresolver.KindRefusedURL:     "Look at the secret's prometheus-url annotation, which project members can edit. If it is right, add its domain to PROMETHEUS_ALLOWED_HOSTS.",
	promresolver.KindUnreachable:    "Check the seed's ingress, the shoot's Prometheus pod, and that our network policy lets us reach them.",
	promresolver.KindTLS:            "If the seed's wildcard certificate comes from a private CA, add that CA to PROMETHEUS_CA_FILE.",
	promresolver.KindTimeout:        "Check the load on the shoot's Prometheus and on the database, or raise INVENTORY_TIMEOUT.",
	promresolver.KindUnauthorized:   "During a credential rotation this passes within minutes. If it lasts, reconcile the Shoot to restore its secret.",
	shootmetrics.KindNoData:         "Check the kube-state-metrics pod in the shoot's control-plane namespace, and that it reaches the shoot's API server.",
	promresolver.KindBadResponse:    "Check that the URL leads to Prometheus and not to a proxy or a login page. For a partial answer, check the central store.",
	KindStore:                       "Check the database's log; `collector doctor` tests the schema and our grants.",
}
