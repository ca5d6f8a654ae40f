package search

import (
	"fmt"
	"regexp"
	"strings"
)

// Each of these statements pairs clusters with what they run or would start. An empty value is unknown.
var (
	controlPlanes = "SELECT id, coalesce(shoot_version, '') FROM fleetview.clusters WHERE live"
	poolVersions  = ofPools(".kubernetes", reported)
	kubelets      = "SELECT id, unnest(kubelet_versions) FROM fleetview.cluster_states WHERE live"
	poolImages    = ofPools("", "(found ->> 'image') || ':' || coalesce(found ->> 'image_version', '')")
	images        = poolImages + " UNION ALL " + ofNodes("systems")
)

// ofPools takes a path within a worker, and an expression on what is found there.
func ofPools(path, value string) string {
	return "SELECT k.id, " + value + " FROM (SELECT uid, jsonb_path_query(facts, '" + workersPath + path + "') FROM fleetview.gardener_shoots WHERE deleted IS NULL) " +
		"AS pools (uid, found) JOIN fleetview.clusters k ON k.shoot_uid = pools.uid WHERE k.live AND " + value + " IS NOT NULL"
}

// ofNodes takes the JSON key of a tally in fleet.NodeFacts.
func ofNodes(tally string) string {
	return "SELECT id, jsonb_path_query(node_facts, '$." + tally + "[*].value') #>> '{}' FROM fleetview.cluster_states WHERE live"
}

// running matches a cluster if one of its values does. With a minus it matches only if all of them do,
// so that leaving out a fixed version keeps a cluster that still has another.
func running(t term, pairs, matches string) string {
	// A fleet has few values, so each is taken apart once, and not once for each cluster.
	judged := "(SELECT (" + matches + ") IS TRUE AS matches, array_agg(id) AS ids FROM (" + pairs + ") AS pairs (id, value) GROUP BY value OFFSET 0) AS judged"
	clusters := "SELECT unnest(ids) FROM " + judged + " WHERE matches"
	if t.exclude {
		clusters = "SELECT id FROM (SELECT matches, unnest(ids) AS id FROM " + judged + ") AS each GROUP BY id HAVING bool_and(matches)"
	}
	return "(c.id IN (" + clusters + ")) IS TRUE"
}

// VersionTerm writes a term that matches the clusters whose Shoot runs exactly
// this version, or whose version is unknown if it is empty.
func VersionTerm(full string) string {
	if full == "" {
		return Term(versionField, Unknown)
	}
	return versionField + ":=" + Term("", full)
}

const (
	unknownVersion = "coalesce(c.shoot_version, '') = ''"
	unknownNodes   = "(c.unaccounted OR c.counted AND (c.node_facts IS NULL OR '' = ANY (c.kubelet_versions)))"
)

// version is about the control plane, the pools and the nodes. With = it is about the control plane alone.
func version(t term, p *Params) (string, error) {
	if strings.EqualFold(t.value, Unknown) {
		return unknownVersion, nil
	}
	matches, err := kubernetesCondition(t, p)
	if t.isExact() {
		return running(t, controlPlanes, matches), err
	}
	return running(t, controlPlanes+" UNION ALL "+poolVersions+" UNION ALL "+kubelets, matches), err
}

func kubelet(t term, p *Params) (string, error) {
	if strings.EqualFold(t.value, Unknown) {
		return unknownNodes, nil
	}
	matches, err := kubernetesCondition(t, p)
	return running(t, kubelets, matches), err
}

func (t term) isExact() bool { return len(t.value) > 1 && t.value[0] == '=' && !t.prefix }

func kubernetesCondition(t term, p *Params) (string, error) {
	start := strings.TrimLeft(t.value, "=vV")
	switch {
	case t.isExact() && !comparison.MatchString(strings.TrimPrefix(t.unquoted, "=")):
		return "ltrim(value, 'v') = " + p.Add(strings.TrimPrefix(t.value[1:], "v")), nil
	case t.prefix && strings.Trim(start, "0123456789.") == "":
		return "value <> '' AND starts_with(ltrim(value, 'v'), " + p.Add(start) + ")", nil
	case !t.prefix && wholeVersion.MatchString(t.value) && kubernetesVersion.MatchString(t.value):
		return versionCondition(t.value, p)
	}
	return "", fmt.Errorf("%s: takes a Kubernetes version such as 1.33, <1.33.5, 1.33.0..1.33.4 or =1.33.5, or the word unknown, not %q", t.field, t.value)
}

var (
	// namedVersion is a value such as gardenlinux:<1877.2, Garden Linux 1877.2 or containerd://1.7. The name may be missing.
	namedVersion = regexp.MustCompile(`(?i)^(?:([^<>=]*?)(?:[: ]|://))?(` + versionPattern + `)$`)
	// gluedVersion is one such as gardenlinux-1877.2. Without a dot, the number is part of the name.
	gluedVersion = regexp.MustCompile(`^([^<>=\d]*\pL)-?(\d{1,9}(?:\.\d{1,9}){1,5})$`)

	// datedBuild is one such as SUSE's 15.5.20240529, whose nodes say 15 SP5.
	datedBuild = regexp.MustCompile(`(\d+\.\d+)\.\d{8}`)

	// Some advisories write a range with a dash. In a kernel's version, a build such as 1060.66 can follow one.
	dashedRange       = regexp.MustCompile(`\d\.\d+-v?\d+\.\d`)
	dashedKernelRange = regexp.MustCompile(`\d\.\d+-v?\d\.\d`)
)

func hasNamedVersions(field string) bool {
	return field == imageField || field == kernelField || field == runtimeField
}

// nameAndVersion takes a value without a version as a name, and so the value of any other field.
func (t term) nameAndVersion() (name, version string) {
	if !hasNamedVersions(t.field) {
		return t.value, ""
	}
	for _, pattern := range []*regexp.Regexp{namedVersion, gluedVersion} {
		if match := pattern.FindStringSubmatch(t.value); match != nil {
			return match[1], match[2]
		}
	}
	return t.value, ""
}

// hasBrokenVersion finds what is meant as a version, and would be taken as part of a name.
func (t term) hasBrokenVersion() bool {
	dashed := dashedRange
	if t.field == kernelField {
		dashed = dashedKernelRange
	}
	if dashed.MatchString(t.unquoted) || strings.HasSuffix(t.value, ":") {
		return true
	}
	_, version := t.nameAndVersion()
	compared := strings.ContainsAny(t.unquoted, "<>=") || strings.Contains(t.unquoted, "..")
	return compared && (version == "" || t.prefix)
}

// namedCondition matches part of the name, and the version number by number.
func namedCondition(t term, p *Params) (string, error) {
	if t.hasBrokenVersion() {
		return "", fmt.Errorf("%s is not understood: %s: takes a name, a version such as 1.7, <1.7.27 or 1.7.0..1.7.26, or both with a colon between"+orQuote, t.text, t.field)
	}
	name, version := t.nameAndVersion()
	matches := "strpos(" + withoutSeparators("value") + ", " + withoutSeparators(p.Add(name)) + ") > 0"
	if version == "" {
		return matches, nil
	}
	if t.prefix {
		return matches + " AND starts_with(" + versionIn + ", " + p.Add(strings.TrimLeft(version, "vV")) + ")", nil
	}
	compared, err := versionCondition(version, p)
	return matches + " AND " + compared, err
}

// withoutSeparators makes a pool's gardenlinux the same as its nodes' Garden Linux.
func withoutSeparators(text string) string { return "translate(lower(" + text + "), ' :-', '')" }

// image is about what the pools ask for, and what the nodes run.
func image(t term, p *Params) (string, error) {
	name, version := t.nameAndVersion()
	if name == "" && comparison.MatchString(version) {
		return "", fmt.Errorf("each image has versions of its own, so name one, as in image:gardenlinux:%s", version)
	}
	matches, err := namedCondition(t, p)
	systems := "SELECT * FROM (" + ofNodes("systems") + ") AS nodes (id, value) WHERE true"
	// A node's system names no build date, so within that date's release only the pools can tell.
	for _, dated := range datedBuild.FindAllStringSubmatch(version, -1) {
		systems += " AND " + numbersIn + "[1:2] <> " + p.Add(numbersOf(dated[1])) + "::int[]"
	}
	return running(t, poolImages+" UNION ALL "+systems, matches), err
}

// nodeSoftware is the field for a tally in fleet.NodeFacts, whose JSON key is plural.
func nodeSoftware(name, plural string, help Help) field {
	// A sleeping cluster counts as unknown, because nothing says what its nodes would start.
	unknown := "(c.nodes <= (SELECT coalesce(sum(found::integer), 0) FROM (SELECT jsonb_path_query(c.node_facts, '$." + plural + "[*].nodes')) AS list (found))) IS NOT TRUE"
	return field{
		name:      name,
		Help:      help,
		forgotten: "true",
		compares:  true,
		match: func(t term, p *Params) (string, error) {
			if t.is(Unknown) {
				return unknown, nil
			}
			matches, err := namedCondition(t, p)
			if t.exclude {
				return running(t, ofNodes(plural), matches) + " AND NOT " + unknown, err
			}
			return running(t, ofNodes(plural), matches), err
		},
		known: knownNames(ofNodes(plural)),
		gaps:  unlessAskedFor(gap{name: plural, clusters: unknown, term: name + ":" + Unknown}),
	}
}

// knownNames lists each value, and its name without the version.
func knownNames(pairs string) string {
	return "SELECT unnest(ARRAY[value, split_part(value, ':', 1)]) FROM (SELECT DISTINCT value FROM (" + pairs + ") AS pairs (id, value)) AS known"
}
