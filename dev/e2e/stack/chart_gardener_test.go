//go:build e2e

package stack

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"testing"

	apiserver "github.com/gardener/gardener/pkg/component/kubernetes/apiserver/constants"
	coredns "github.com/gardener/gardener/pkg/component/networking/coredns/constants"
	"github.com/golang-jwt/jwt/v5"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/fleetview-dev/fleetview/dev/issuer"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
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

func TestChartInstallsWithSecretsOfTheOperatorsAndOpenIDConnect(t *testing.T) {
	t.Parallel()
	provider, db := issuer.Start(t), pgtest.Empty(t)
	secret := provider.Env("https://fleet.example.com", process.Env{"DATABASE_URL": db.URL(database.LoginStaffAPI)})
	values := append([]string{"source=gardener", "migration.secrets=false", "issuerCAConfigMap=our-ca", "staffApi.env.OIDC_ALLOWED_GROUPS={auditors,2024,cn=ops\\,ou=groups}"}, requiredValues...)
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
	deployments := byName[appsv1.Deployment](t, render(t, "source=gardener", "staffApi.enabled=false", "publicApi.enabled=true"), "Deployment")
	require.Equal(t, []string{"public-api", "sync"}, slices.Sorted(maps.Keys(deployments)))
	assert.Contains(t, containerEnv(t, deployments["sync"].Spec.Template.Spec.Containers[0], map[string]string{"DATABASE_URL": "set"}), "GARDENER_KUBECONFIG")
}

func TestChartRunsThePublicOverviewOfAPlainGardenerOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]bool{
		"logLevel=info": false, "publicApi.enabled=true": true, "publicApi.ingress.host=a.example.com": true,
		"publicApi.httpRoute.host=a.example.com,publicApi.httpRoute.parentRefs[0].name=a": true,
		"publicApi.ingress.host=a.example.com,publicApi.enabled=false":                    false,
	} {
		_, runs := byName[appsv1.Deployment](t, render(t, "source=gardener", value), "Deployment")["public-api"]
		assert.Equal(t, want, runs, value)
	}
}

func TestChartsPoliciesReachGardenersOwnPorts(t *testing.T) {
	t.Parallel()
	gardener, err := realstack.ModuleDir(t.Context(), "github.com/gardener/gardener")
	require.NoError(t, err)
	// Istio's port has no constant.
	istio, err := os.ReadFile(gardener + "/pkg/component/networking/istio/charts/istio/istio-ingress/templates/service-internal.yaml")
	require.NoError(t, err)
	istioPort := regexp.MustCompile(`"port":(\d+)`).FindSubmatch(istio)[1]

	policies := byName[networkingv1.NetworkPolicy](t, render(t, "organizationApi.enabled=true"), "NetworkPolicy")
	require.Len(t, policies, 6)
	for name, policy := range policies {
		var toPods []string
		for _, rule := range policy.Spec.Egress {
			anyPod := len(rule.To) == 0 || slices.ContainsFunc(rule.To, func(peer networkingv1.NetworkPolicyPeer) bool { return peer.NamespaceSelector != nil })
			for _, port := range rule.Ports {
				if anyPod {
					toPods = append(toPods, fmt.Sprint(*port.Protocol, port.Port.IntValue()))
				}
			}
		}
		for _, port := range []int{coredns.PortServer, 53} {
			assert.Subset(t, toPods, []string{fmt.Sprint("UDP", port), fmt.Sprint("TCP", port)}, name)
		}
		if name == "staff-api" || name == "public-api" {
			assert.NotContains(t, toPods, "TCP443", name)
		} else {
			assert.Subset(t, toPods, []string{"TCP" + string(istioPort), fmt.Sprint("TCP", apiserver.Port)}, name)
		}
	}
}

func TestChartOffersWhatThePrometheusOperatorAccepts(t *testing.T) {
	t.Parallel()
	api := startAPIServer(t)
	const definitions = "pkg/component/observability/monitoring/prometheusoperator/templates/crd-monitoring.coreos.com_"
	require.NoError(t, api.InstallCRDs(t.Context(), "github.com/gardener/gardener", definitions+"servicemonitors.yaml", definitions+"prometheusrules.yaml"))
	objects, err := api.InstallChart(t.Context(), "fleetview", "fleetview",
		append(requiredValues, "serviceMonitor.enabled=true", "prometheusRule.enabled=true", "prometheusRule.labels.release=ours")...)
	require.NoError(t, err)

	rules := byName[monitoringv1.PrometheusRule](t, objects, "PrometheusRule")["monitoring"]
	assert.Equal(t, "ours", rules.Labels["release"])
	assert.Equal(t, "FleetviewCollectorAbsent", rules.Spec.Groups[0].Rules[0].Alert)
	monitor := byName[monitoringv1.ServiceMonitor](t, objects, "ServiceMonitor")["monitoring"].Spec
	service := byName[corev1.Service](t, objects, "Service")["collector"]
	assert.Subset(t, service.Labels, monitor.Selector.MatchLabels)
	assert.Equal(t, service.Spec.Ports[0].Name, monitor.Endpoints[0].Port)
}
