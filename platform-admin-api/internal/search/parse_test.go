package search

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const seeds = 2000

var awkward = rapid.StringOfN(rapid.RuneFrom([]rune("ab1.-:*\"\\'%_<=,(“– \t\u00a0é")), 0, 12, -1)

func TestTermReadsBackAsItsValue(t *testing.T) {
	for seed := range seeds {
		value := awkward.Example(seed)
		query, err := Parse("first " + Term("region", value) + " last")
		require.NoError(t, err, value)
		require.Equal(t, []string{"first", Term("region", value), "last"}, query.Parts())
		require.Equal(t, term{field: "region", value: value}, meaning(*query.parts[1].term))
	}
}

func meaning(t term) term {
	t.text, t.unquoted = "", ""
	return t
}

func TestASpaceBindsMoreTightlyThanOR(t *testing.T) {
	for typed, want := range map[string][]string{
		"a b OR c":              {"(a b OR c)"},
		"a (b or c) AND d":      {"a", "(b OR c)", "d"},
		"((a)) (b c)":           {"a", "b", "c"},
		"(a)OR(b OR c)":         {"(a OR b OR c)"},
		"-(a OR -b) c":          {"-a", "b", "c"},
		"–(a b)":                {"(-a OR -b)"},
		`order "OR" android`:    {"order", `"OR"`, "android"},
		`(org:"a) OR (b")`:      {`org:"a) OR (b"`},
		"(not monitored)":       {"not monitored"},
		"kubelet (approximate)": {"kubelet (approximate)"},
	} {
		query, err := Parse(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, query.Parts(), typed)
	}
}

func TestASlipIsAnErrorAndNoList(t *testing.T) {
	for want, slips := range map[string][]string{
		"is not understood": {
			"a && b", "a&&b", "a | b", "a|b", "region:eu,us", "version:=1.33.4,1.33.5", "NOT status:running", "- prod", "--prod", "!prod", "+prod", "a & b",
			"version:≤1.33", "version:!=1.33", "status:!running", "version<1.33.5", "version=1.33", "<1.33.5", "-version<1.33", "version < 1.33.5",
			"error timeout", "version 1.33", "version;1.33", "version：1.33", "version :1.33", "<30d", `org="big shop"`, "region:=eu", "seed:>a", "memory>100",
			"pool:m5!=x", "org:acme&version:1.33", "region:eu;-Version:1.33", "*prod*", "region:*-west", "org:'big shop'", "region:(eu OR us)", "[a b]",
			"version:1.33 in eu-west", "prod ON aws-eu1", "version:1.33 to 1.34", "version:1.33 .. 1.34", "version:1.33..", "version lt 1.33.5", "status is running",
			"prod without status:error", "is stale", "nodes over 10", "image:gardenlinux below 1877.2", "image:gardenlinux <1877.2.0", "image:gardenlinux<1877.2.0",
			"image:gardenlinux:1592.1-1592.9", "kernel:<6.12.40-cloud-amd64", "runtime:=<1.7", "kernel:..6.1",
			"kernel:6.12.0-6.12.39", "image:gardenlinux:", `image:gardenlinux:""`, "kernel:<6*", "1592.1..1592.9",
		},
		"needs a field of its own": {"image:gardenlinux:1592.1 OR 1592.10", "image:gardenlinux -1877.2.0", "runtime:containerd 1.7.20"},
		"takes a Kubernetes version": {
			"version:<1877.2.0", "version:<33.5", "version:133.4", "version:1.33.0.1.33.4", "version:1.33.0..33.4",
			"version:=<1.33.4", "version:==1.33.4", "version:1.33.0-1.33.4", "version:..1.33", "version:<1.33..1.34", "version:<1.33*", "version:=1.33..1.34",
		},
		"ends before it begins": {"version:1.33.4..1.33.0", "kernel:6..5", "1.34..1.33"},
		"in full":               {"version:1.33.0..1.34", "kernel:6.6.0..6.50", "runtime:containerd:1.7.0..7.26"},
		"so name one":           {"image:<1877.2.0", "image:1592..1877"},
		"a word on each side":   {"OR a", "a OR", "a OR OR b", "a AND OR b", "()", "(a OR) b", "or"},
		"not closed":            {"(a OR b", `"a`},
		"not opened":            {"a OR b)"},
		"is empty":              {`org:""`, `""`, `-namespace:“”`},
		"needs a value":         {"org: acme", "(org:)"},

		"did you mean version:?":       {"verrsion:1.33", "k8s:1.33"},
		"did you mean org:?":           {"organization:acme", "!org:acme"},
		"did you mean status:running?": {"status:runnnig"},
		"sort the list":                {"nodes:0"},
		"a word without a field":       {"cluster:production"},
	} {
		for _, typed := range slips {
			_, err := Parse(typed)
			assert.ErrorContains(t, err, want, typed)
		}
	}
	for _, sound := range []string{
		"error OR unreachable", `image:"Garden Linux":<1877.2`, "image:gardenlinux 1.33", "kernel:<5.14.21-150500.55.68", "kernel:5.14.0-427.13.1.el9_4.x86_64",
		"in", `prod "in"`, "prod -in", "prod in*", "Running, no data", "region:to prod", "R&D", "error:dial:tcp", "v1.33.*", "1.33.x",
	} {
		_, err := Parse(sound)
		assert.NoError(t, err, sound)
	}
}

func TestASearchReadsBackAsItsParts(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a ", "org:b ", "version:<1.33 ", "OR ", "-", "(", ") ", "AND "}), 1, 10)
	valid := 0
	for seed := range seeds {
		typed := strings.Join(pieces.Example(seed), "")
		query, err := Parse(typed)
		if err != nil {
			continue
		}
		valid++
		again, err := Parse(strings.Join(query.Parts(), " "))
		require.NoError(t, err, typed)
		require.Equal(t, query.Conditions(&Params{}), again.Conditions(&Params{}), typed)
	}
	require.Greater(t, valid, seeds/20)
}

func TestEveryLabelCanBePastedAfterAStatus(t *testing.T) {
	for label, meant := range labels {
		text := "Error " + label
		if meant.field == errorField {
			text = "Running " + label
		}
		query, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, label, query.Parts()[1])
	}
}

func TestInQuotesAnythingIsText(t *testing.T) {
	for _, text := range []string{"AND", "<1.33.5", "1.33", "a,b", "(a)", "*", "-", "version"} {
		for _, quoted := range []string{`"` + text + `"`, "“" + text + "”", "„" + text + "“"} {
			query, err := Parse(quoted + " last")
			require.NoError(t, err, quoted)
			assert.Equal(t, term{value: text}, meaning(*query.parts[0].term))
		}
	}
}

func TestNearest(t *testing.T) {
	known := []string{"eu-east", "eu-west", "eu-west-2", "Harbour"}
	for typed, want := range map[string]string{"eu-wset": "eu-west", "harbor": "Harbour", "har": "Harbour", "antarctica": ""} {
		assert.Equal(t, want, Nearest(typed, known), typed)
	}
}

func TestUsersTextNeverReachesTheStatement(t *testing.T) {
	const marker = "zzz"
	compiled := 0
	for seed := range seeds {
		text := fields[seed%len(fields)].name + ":" + awkward.Example(seed) + marker + awkward.Example(seeds+seed)
		if query, err := Parse(text); err == nil {
			require.NotContains(t, strings.Join(query.Conditions(&Params{}), ""), marker, text)
			compiled++
		}
	}
	require.Greater(t, compiled, seeds/20)
}
