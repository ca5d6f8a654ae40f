//go:build e2e

package stack

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/fleetview-dev/fleetview/dev/issuer"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// containerEnv resolves a container's environment as a kubelet would, from the keys of its one Secret.
func containerEnv(t *testing.T, container corev1.Container, secret map[string]string) process.Env {
	t.Helper()
	env := process.Env{}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = variable.Value
		} else if key := variable.ValueFrom.SecretKeyRef; secret[key.Key] != "" {
			env[variable.Name] = secret[key.Key]
		} else {
			require.NotNil(t, key.Optional, "the pod would not start without %s", key.Key)
		}
	}
	delete(env, "METRICS_ADDR")
	return env
}

func TestChartInstallsWithTheSourceGardenerAndOpenIDConnect(t *testing.T) {
	t.Parallel()
	provider, db := issuer.Start(t), pgtest.Empty(t)
	secret := provider.Env("https://fleet.example.com", process.Env{"DATABASE_URL": db.URL(database.LoginStaffAPI)})
	values := append([]string{"source=gardener", "issuerCAConfigMap=our-ca", "staffApi.env.OIDC_ALLOWED_GROUPS={auditors,2024,cn=ops\\,ou=groups}"}, requiredValues...)
	for _, name := range []string{"OIDC_ISSUER_URL", "OIDC_CLIENT_ID", "OIDC_REDIRECT_URL"} {
		values = append(values, "staffApi.env."+name+"="+secret[name])
	}
	objects, err := startAPIServer(t).InstallChart(t.Context(), "fleetview", "fleetview", values...)
	require.NoError(t, err)

	migrate := byName[batchv1.Job](t, objects, "Job")["migrate"].Spec.Template.Spec.Containers[0]
	result := process.Exec(t, "collector", containerEnv(t, migrate, map[string]string{"DATABASE_URL": db.AdminURL()}), migrate.Args...)
	require.Zero(t, result.ExitCode, result.Stderr)
	pod := byName[appsv1.Deployment](t, objects, "Deployment")["staff-api"].Spec.Template.Spec
	staff := pod.Containers[0]
	assert.Equal(t, "our-ca", pod.Volumes[0].ConfigMap.Name)
	assert.Equal(t, staff.VolumeMounts[0].MountPath+"/ca.crt", containerEnv(t, staff, secret)["SSL_CERT_FILE"])
	service := process.Serve(t, "platform-admin-api", containerEnv(t, staff, secret))
	for group, status := range map[string]int{"auditors": http.StatusOK, "2024": http.StatusOK, "cn=ops,ou=groups": http.StatusOK, "ou=groups": http.StatusForbidden} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, service.URL+"/platform", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+provider.Token(jwt.MapClaims{"groups": []string{group}}))
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, status, response.StatusCode, group)
	}

	assert.True(t, slices.ContainsFunc(byName[networkingv1.NetworkPolicy](t, objects, "NetworkPolicy")["staff-api"].Spec.Egress,
		func(rule networkingv1.NetworkPolicyEgressRule) bool { return rule.Ports[0].Port.IntValue() == 443 }), "the staff API may reach the issuer")
}

func TestChartSyncsFromTheGardenForThePublicOverviewAlone(t *testing.T) {
	t.Parallel()
	deployments := byName[appsv1.Deployment](t, render(t, "source=gardener", "staffApi.enabled=false"), "Deployment")
	require.Equal(t, []string{"public-api", "sync"}, slices.Sorted(maps.Keys(deployments)))
	assert.Contains(t, containerEnv(t, deployments["sync"].Spec.Template.Spec.Containers[0], map[string]string{"DATABASE_URL": "set"}), "GARDENER_KUBECONFIG")
}
