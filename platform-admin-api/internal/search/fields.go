package search

import "slices"

// field is all that the search knows of one field.
type field struct {
	name string
	// synonyms are what people type in its place.
	synonyms []string
	Help
	// compares means that its value may be a comparison or a range.
	compares bool
	// pairs means that its value may have an equals sign.
	pairs bool
	// lasting means that its value in a past month is known, or never changes.
	lasting bool
	// tagged means that it is one of the fleet.Tags.
	tagged bool
	// forgotten is the condition for the deleted clusters of which it is no longer known. It is empty for none.
	forgotten string
	// match returns a condition on the view cluster_states, aliased c.
	match func(term, *Params) (string, error)
	// known is a statement that lists its values. A field with a closed set of them has none.
	known string
	// gaps returns what a term needs to know, and may not. It is nil for a field that is always known.
	gaps func(term) []gap
}

// Help explains a field on the page.
type Help struct{ Example, Text string }

// Other parts of the search name these fields.
const (
	alertField     = "alert"
	checkField     = "check"
	labelField     = "label"
	causeField     = "cause"
	codeField      = "code"
	errorField     = "error"
	expiresField   = "expires"
	imageField     = "image"
	isField        = "is"
	kernelField    = "kernel"
	kubeletField   = "kubelet"
	namespaceField = "namespace"
	ownerField     = "owner"
	regionField    = "region"
	runtimeField   = "runtime"
	seedField      = "seed"
	sourceField    = "source"
	statusField    = "status"
	versionField   = "version"
)

var fields = []field{
	{
		name:     "org",
		synonyms: []string{"organization", "organisation", "tenant"},
		Help:     Help{"org:acme", "An organization's name or id."},
		lasting:  true,
		match:    organization,
		known:    KnownOrganizations,
	},
	{
		name:      regionField,
		Help:      Help{"region:eu-*", "The cluster's region, or unknown."},
		lasting:   true,
		forgotten: "c.region IS NULL",
		match:     place,
		known:     distinct("region", "clusters WHERE live"),
	},
	{
		name:      seedField,
		Help:      Help{"seed:aws-eu1", "The seed that runs its control plane, or unknown."},
		lasting:   true,
		forgotten: "c.id NOT IN (SELECT cluster_id FROM fleetview.placements)",
		match:     seed,
		known:     distinct("seed", "clusters WHERE live"),
	},
	{
		name:      versionField,
		synonyms:  []string{"k8s", "kubernetes", "v"},
		Help:      Help{"version:1.33.0..1.33.4 version:<1.33.5", "What the control plane, a pool or a node runs or would start, or unknown. Also <=, > and >=."},
		compares:  true,
		forgotten: "true",
		match:     version,
		known:     knownVersions,
		gaps:      versionGaps,
	},
	{
		name:     statusField,
		synonyms: []string{"state"},
		Help:     Help{"status:unhealthy", "The cluster's status."},
		match:    status,
	},
	{
		name:  errorField,
		Help:  Help{"error:tls", "The kind of a collection failure, or part of its message."},
		match: failure,
		known: distinct("failure_kind", "cluster_states WHERE live"),
	},
	{
		name:  sourceField,
		Help:  Help{"source:kubelet source:exact", "Where the pod count comes from. Also not-monitored, and unaccounted for lost or half created."},
		match: source,
	},
	{
		name:      namespaceField,
		synonyms:  []string{"ns"},
		Help:      Help{"namespace:frontend", "A namespace's name. On a plain Gardener, only clusters with an exact pod count have any."},
		forgotten: "true",
		match:     namespace,
		known:     distinct("name", "namespaces WHERE deleted IS NULL LIMIT 100000"),
		gaps:      always(namespacesGap),
	},
	{
		name:      "project",
		Help:      Help{"project:shop", "A project's name."},
		forgotten: "true",
		match:     project,
		known:     distinct("unnest(ARRAY[name, alias])", "projects WHERE deleted IS NULL"),
	},
	{
		name:      "pool",
		synonyms:  []string{"worker", "machine"},
		Help:      Help{"pool:m5.xlarge", "A pool's name or its machine type."},
		forgotten: "true",
		match:     pool,
		known:     distinct("unnest(ARRAY[name, machine_type])", "node_pools WHERE deleted IS NULL"),
	},
	tag("purpose", "purposes", Help{"purpose:production", "The Shoot's purpose, or unknown."}),
	tag("provider", "providers", Help{"provider:aws", "The Shoot's provider, or unknown."}),
	{
		name:     labelField,
		synonyms: []string{"labels", "tag", "l"},
		Help:     Help{"label:team label:team=shop", "A label of the Shoot or its Project. In quotes, letter case counts."},
		pairs:    true,
		lasting:  true,
		tagged:   true,
		match:    label,
		known:    knownLabels,
		gaps:     labelGaps,
	},
	{
		name:      checkField,
		Help:      Help{"check:etcd_size check:etcd_size=unknown", "A check that fails, or that has another outcome."},
		pairs:     true,
		forgotten: "true",
		match:     check,
		gaps:      checkGaps,
	},
	{
		name:  causeField,
		Help:  Help{"cause:nodes", "Why a cluster needs attention."},
		match: cause,
		known: distinct("cause", "clusters WHERE live"),
	},
	{
		name:  ownerField,
		Help:  Help{"owner:tenant", "Who can fix that: tenant or platform."},
		match: owner,
	},
	{
		name:  codeField,
		Help:  Help{"code:ERR_INFRA_*", "One of Gardener's error codes."},
		match: code,
		known: knownInFacts(codesPath),
	},
	{
		name:  "condition",
		Help:  Help{"condition:EveryNodeReady", "A condition or constraint that is not true."},
		match: condition,
		known: knownInFacts(conditionsPath) + " UNION " + knownInFacts(constraintsPath),
	},
	{
		name:  alertField,
		Help:  Help{"alert:KubeletTooManyPods", "A firing alert's name or severity."},
		match: alert,
		known: knownInNodeFacts(alertsPath),
		gaps:  always(alertsGap),
	},
	{
		name:      imageField,
		synonyms:  []string{"os"},
		Help:      Help{"image:gardenlinux:<1877.2.0", "A pool's machine image or a node's system. Part of its name is enough."},
		compares:  true,
		forgotten: "true",
		match:     image,
		known:     knownNames(images),
		gaps:      always(nodesGap),
	},
	{
		name:      kubeletField,
		Help:      Help{"kubelet:<1.33", "Like version, for the nodes alone."},
		compares:  true,
		forgotten: "true",
		match:     kubelet,
		known:     knownVersions,
		gaps:      unlessAskedFor(nodesGap),
	},
	nodeSoftware(kernelField, "kernels", Help{"kernel:6.12.0..6.12.39", "A node's kernel, or unknown."}),
	nodeSoftware(runtimeField, "runtimes", Help{"runtime:containerd:<1.7.27", "A node's container runtime, or unknown."}),
	{
		name:     expiresField,
		Help:     Help{"expires:<30d", "Gardener will force an upgrade, because a version expires by then."},
		compares: true,
		match:    expires,
		gaps:     unlessAskedFor(upgradesGap),
	},
	{
		name:  isField,
		Help:  Help{"is:muted is:oversized", "Its issues are muted, or both of its peaks in the last 14 days stayed under 30% of its capacity."},
		match: is,
		gaps:  traitGaps,
	},
}

func fieldNamed(name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		return field{}, false
	}
	return fields[i], true
}

// FieldHelp returns each field's.
func FieldHelp() []Help {
	help := make([]Help, len(fields))
	for i, f := range fields {
		help[i] = f.Help
	}
	return help
}
