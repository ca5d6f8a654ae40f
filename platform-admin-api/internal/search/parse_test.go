package search

import (
	"fmt"
	"regexp"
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
		require.Equal(t, []string{"first", Term("region", value), "last"}, query.Words())
		require.Equal(t, term{field: "region", value: value}, meaning(query.terms[1]))
	}
}

func meaning(t term) term {
	t.text, t.unquoted = "", ""
	return t
}

func TestWhatOnlyLooksLikeAnOperatorGetsItsRightSpelling(t *testing.T) {
	for typed, want := range map[string]string{
		"version:1.33 AND version:<1.33.5": "leave out AND", "a and b": "leave out and", "a && b": "leave out &&", "a&&b": "a space in place of &&",
		"a OR b": "there is no OR", "a | b": "there is no |", "region:eu,us": "is a list", "version:=1.33.4,1.33.5": "is a list", "a|b": "is a list",
		"NOT status:running": "write -status:running ", "- prod": "write -prod ", "!prod": "write -prod,", "!org:acme": "write -org:acme,", "+prod": "write prod,",
		"version:=<1.33.4": "write version:<=1.33.4,", "version:=>1.33.4": "write version:>=1.33.4,", "version:==1.33.4": "write version:1.33.4,",
		"version:≤1.33": "write version:<=1.33,", "version:!=1.33": "write -version:1.33,", "status:!running": "write -status:running,",
		"version<1.33.5": "write version:<1.33.5,", "version=1.33": "write version:1.33,", "<1.33.5": "write version:<1.33.5,", "-version<1.33": "write -version:<1.33,",
		"version < 1.33.5": "write version:<1.33.5,", "version <1.33.5": "write version:<1.33.5,", "version!=1.33": "write -version:1.33,",
		"error timeout": "write error:timeout,", "version 1.33": "write version:1.33,", "version;1.33": "write version:1.33,", "version：1.33": "write version:1.33,", "version :1.33": "write version:1.33,",
		"k8s<1.33": "write version:<1.33,", "<30d": "write expires:<30d,", `org="big shop"`: `write org:"big shop",`, "region:=eu": "write region:eu,",
		"seed:>a": "seed: cannot compare", "memory>100": `"memory" is not a field`,
		"verrsion:1.33": "did you mean version:?", "organization:acme": "did you mean org:?", "status:runnnig": "did you mean status:running?",
		"image:gardenlinux<1592.2": "search for image:gardenlinux,", "image:gardenlinux:<1592.2": "search for image:gardenlinux,", "pool:m5!=x": "search for pool:m5,",
		"org:acme&version:1.33": "a space in place of the &", "region:eu;-Version:1.33": "a space in place of the ;",
		"1.33.x": "write version:1.33,", "v1.33.*": "write version:1.33,",
		`org:""`: "is empty", `""`: "is empty", `-namespace:“”`: "is empty",
		"(a b)": "leave out the brackets", "*prod*": "write prod,", "region:*-west": "may only end", "org:'big shop'": "single quotes",
	} {
		_, err := Parse(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}

func TestEveryLabelCanBePastedAfterAStatus(t *testing.T) {
	for label, meant := range labels {
		text := "Error " + label
		if meant.field == errorField {
			text = "Running " + label
		}
		query, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, label, query.Words()[1])
	}
}

func TestInQuotesAnythingIsText(t *testing.T) {
	for _, text := range []string{"AND", "<1.33.5", "1.33", "a,b", "(a)", "*", "-", "version"} {
		for _, quoted := range []string{`"` + text + `"`, "“" + text + "”", "„" + text + "“"} {
			query, err := Parse(quoted + " last")
			require.NoError(t, err, quoted)
			assert.Equal(t, term{value: text}, meaning(query.terms[0]))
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

func TestAnOperatorInWordsIsAnError(t *testing.T) {
	for typed, want := range map[string]string{
		"version:1.33 in eu-west": "leave out in,", "prod ON aws-eu1": "leave out ON,", "version:1.33 to 1.34": "write a range as", "version between 1.32 1.33": "write a range as",
		"version lt 1.33.5": "write version:<1.33.5,", "version older than 1.33": "write version:<1.33,", "prod since 1.33": "write version:>=1.33,",
		"status is running": "write status:running,", "region in eu-west": "write region:eu-west,", "status ne running": "write -status:running,",
		"prod without status:error": "write -status:error ", "is stale": "write is:stale,",
		"nodes over 10": "sort the list", "pods > 100": "sort the list", "image:gardenlinux below 1877.2": "image: cannot compare", "image is older than 1877.2": "image: cannot compare",
		"region is not eu-west": "write -region:eu-west,", "region ne eu-*": "write -region:eu-*,", "region = eu-*": "write region:eu-*,", "region=eu-*": "write region:eu-*,",
	} {
		_, err := Parse(typed)
		assert.ErrorContains(t, err, want, typed)
	}
	for _, name := range []string{"in", `prod "in"`, "prod -in", "prod in*", "Running, no data", "region:to prod"} {
		_, err := Parse(name)
		assert.NoError(t, err, name)
	}
}

func TestAColumnIsNotTakenForAFieldThatIsSpelledLikeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"pods>100": "sort the list", "nodes:0": "sort the list", "cluster:production": "write production alone", "name:production": "write production alone",
		"gardenlinux:1877.2.0": "did you mean image:gardenlinux:1877.2.0?", "colour:red": `"colour" is not a field; the fields`,
	} {
		_, err := Parse(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}

func TestASpellingThatAnErrorGivesIsNoErrorItself(t *testing.T) {
	names := []string{"", "k8s", "pods", "verrsion"}
	for _, f := range fields {
		names = append(names, f.name)
	}
	spelling, advised := regexp.MustCompile(`write (\S+:\S+),`), 0
	for _, name := range names {
		for _, operator := range []string{" ", "=", ":=", "<", " < ", ":=<", "!=", ":!", ";", " lt ", " is "} {
			for _, value := range []string{"1.33", "100", "running", "30d", "eu"} {
				_, err := Parse(name + operator + value)
				if advice := spelling.FindStringSubmatch(fmt.Sprint(err)); advice != nil {
					_, err = Parse(advice[1])
					assert.NoError(t, err, name+operator+value)
					advised++
				}
			}
		}
	}
	require.Greater(t, advised, 100)
}
