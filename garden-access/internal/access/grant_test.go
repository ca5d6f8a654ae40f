package access

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
)

func TestNoShootsMeansNoRule(t *testing.T) {
	assert.Empty(t, rulesFor(nil))
}

func TestRulesNameEachObjectWhateverTheOrderOfShoots(t *testing.T) {
	want := []rbacv1.PolicyRule{
		{
			Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"secrets"},
			ResourceNames: []string{"api.ca-cluster", "api.monitoring", "web.ca-cluster", "web.monitoring"},
		},
		{
			Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"configmaps"},
			ResourceNames: []string{"api.ca-cluster", "web.ca-cluster"},
		},
	}
	assert.Equal(t, want, rulesFor([]string{"web", "api"}))
	assert.Equal(t, want, rulesFor([]string{"api", "web"}))
}

func TestSubjectsAreServiceAccounts(t *testing.T) {
	var subjects Subjects
	require.NoError(t, subjects.UnmarshalText([]byte(" b/two , a/one,b/two,")))
	assert.Equal(t, Subjects{
		{Kind: "ServiceAccount", Namespace: "a", Name: "one"}, {Kind: "ServiceAccount", Namespace: "b", Name: "two"},
	}, subjects)

	for _, wrong := range []string{"collector", "/collector", "fleetview/", "a/b/c", "a/*", "system:serviceaccount:a:b", "A/b"} {
		assert.ErrorContains(t, subjects.UnmarshalText([]byte("a/one,"+wrong)), strconv.Quote(wrong))
	}
	assert.ErrorContains(t, subjects.UnmarshalText([]byte(" , ")), "empty")
}
