//go:build e2e

package stack

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

var (
	requiredValues = []string{"image.registry=registry.example.com/fleetview"}
	everyValue     = append([]string{
		"organizationApi.enabled=true", "organizationApi.ingress.host=org.example.com",
		"staffApi.ingress.host=fleet.example.com", "staffApi.ingress.className=internal", "staffApi.ingress.tlsSecret=tls",
		"staffApi.env.STAFF_LOGIN_URL=https://dcim.example.com/login", "collector.env.INVENTORY_WORKERS=32",
		"prometheus.allowedHosts={ingress.example.com}",
		"prometheus.url=https://thanos.example.com", "prometheus.caConfigMap=roots", "prometheus.httpConfigSecret=thanos",
		"collector.gardenTokenSecret=a", "organizationApi.gardenTokenSecret=b", "gardenAccess.gardenTokenSecret=c",
		"garden.namespaces={garden,garden-legacy}", "image.pullSecrets[0].name=pull",
		"networkPolicy.databaseTo[0].ipBlock.cidr=10.0.0.0/24", "networkPolicy.extraEgress[0].ports[0].port=10902",
	}, requiredValues...)
)

func render(t *testing.T, values ...string) []client.Object {
	t.Helper()
	manifest, err := realstack.RenderChart(t.Context(), "fleetview", "fleetview", slices.Concat(requiredValues, values)...)
	require.NoError(t, err)
	objects, err := realstack.Decode(manifest)
	require.NoError(t, err)
	return objects
}

// byName converts the rendered objects of one kind.
func byName[T any](t *testing.T, objects []client.Object, kind string) map[string]T {
	t.Helper()
	found := map[string]T{}
	for _, object := range realstack.OfType[*unstructured.Unstructured](objects) {
		if object.GetKind() == kind {
			var typed T
			require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
			found[strings.TrimPrefix(object.GetName(), "fleetview-")] = typed
		}
	}
	return found
}

func TestChartSwitches(t *testing.T) {
	t.Parallel()
	for value, want := range map[string][]string{
		"logLevel=info":                {"collector", "garden-access", "public-api", "staff-api"},
		"organizationApi.enabled=true": {"collector", "garden-access", "organization-api", "public-api", "staff-api"},
		"staffApi.enabled=false":       {"public-api"},
		"collector.enabled=false":      {"public-api", "staff-api", "sync"},
		"publicApi.enabled=false":      {"collector", "garden-access", "staff-api"},
		"gardenAccess.enabled=false":   {"collector", "public-api", "staff-api"},
	} {
		objects := render(t, value)
		assert.Equal(t, want, slices.Sorted(maps.Keys(byName[appsv1.Deployment](t, objects, "Deployment"))), value)
		assert.Subset(t, slices.Collect(maps.Keys(byName[networkingv1.NetworkPolicy](t, objects, "NetworkPolicy"))), want, value)
	}
}

func TestChartSyncsWithoutTheGardenWhenTheCollectorIsOff(t *testing.T) {
	t.Parallel()
	sync := byName[appsv1.Deployment](t, render(t, "collector.enabled=false"), "Deployment")["sync"]
	container := sync.Spec.Template.Spec.Containers[0]
	assert.Equal(t, []string{"sync"}, container.Args)
	assert.EqualValues(t, 1, *sync.Spec.Replicas)
	assert.Empty(t, sync.Spec.Template.Spec.Volumes)
	assert.Equal(t, "fleetview-collector", container.Env[0].ValueFrom.SecretKeyRef.Name)
	for _, variable := range container.Env {
		assert.Contains(t, process.Exec(t, "collector", nil, "sync", "--help").Stdout, " "+variable.Name+" ")
	}
}

func TestChartSetsTheAllowedHostsOnlyWhenToldTo(t *testing.T) {
	t.Parallel()
	for value, want := range map[string][]string{"logLevel=info": nil, "prometheus.allowedHosts={a.example.com,b.example.com}": {"a.example.com,b.example.com"}} {
		deployments := byName[appsv1.Deployment](t, render(t, value, "organizationApi.enabled=true"), "Deployment")
		for _, part := range []string{"collector", "organization-api"} {
			var got []string
			for _, variable := range deployments[part].Spec.Template.Spec.Containers[0].Env {
				if variable.Name == "PROMETHEUS_ALLOWED_HOSTS" {
					got = append(got, variable.Value)
				}
			}
			assert.Equal(t, want, got, part)
		}
	}
}

func TestChartIsolatesOnlyWhenToldTo(t *testing.T) {
	t.Parallel()
	for value, want := range map[string][]string{"logLevel=info": {"migrate"}, "migration.isolated=true": {"migrate", "--isolated"}} {
		assert.Equal(t, want, byName[batchv1.Job](t, render(t, value), "Job")["migrate"].Spec.Template.Spec.Containers[0].Args)
	}
}

func TestChartRefusesWrongValues(t *testing.T) {
	t.Parallel()
	for value, reason := range map[string]string{
		"prometheus.allowedHosts={ }":                            "allowedHosts",
		"collector.env.PROMETHEUS_ALLOWED_HOSTS=":                "env cannot set PROMETHEUS_ALLOWED_HOSTS",
		"image.registry=":                                        "image.registry is required",
		"collector.enabled=true,staffApi.enabled=false":          "needs staffApi.enabled",
		"source=garden":                                          "source",
		"source=gardener,organizationApi.enabled=true":           "needs the source fundament",
		"garden.projectSelector=stage=live":                      "needs the source gardener",
		"staffApi.env.OIDC_ISSUER_URL=https://login.example.com": "OIDC_CLIENT_ID is required",
		"staffApi.env.SESSION_SECRET=in-the-open":                "env cannot set SESSION_SECRET",
		"organisationApi.enabled=true":                           "organisationApi",
	} {
		_, err := realstack.RenderChart(t.Context(), "fleetview", "fleetview", slices.Concat(requiredValues, []string{value})...)
		require.Error(t, err, value)
		_, printed, _ := strings.Cut(err.Error(), "\n") // the first line repeats the command
		assert.Contains(t, printed, reason)
	}
}

func TestChartAdmitsNobodyForAnEmptyListOfPeers(t *testing.T) {
	t.Parallel()
	objects := render(t, "networkPolicy.ingressFrom=null", "networkPolicy.metricsFrom=null", "publicApi.ingressFrom[0].ipBlock.cidr=0.0.0.0/0")
	for name, policy := range byName[networkingv1.NetworkPolicy](t, objects, "NetworkPolicy") {
		assert.Equal(t, name == "public-api", len(policy.Spec.Ingress) > 0, name)
	}
}

func TestChartKeepsOnlyThePublicAPIReadyWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	paths := map[string]string{}
	for name, deployment := range byName[appsv1.Deployment](t, render(t, everyValue...), "Deployment") {
		paths[name] = deployment.Spec.Template.Spec.Containers[0].ReadinessProbe.HTTPGet.Path
	}
	assert.Equal(t, map[string]string{
		"public-api": "/livez",
		"collector":  "/readyz", "garden-access": "/readyz", "organization-api": "/readyz", "staff-api": "/readyz",
	}, paths)
}

func TestChartGivesEachBinaryItsOwnSecretAndSettingsThatItKnows(t *testing.T) {
	t.Parallel()
	for name, deployment := range byName[appsv1.Deployment](t, render(t, everyValue...), "Deployment") {
		container := deployment.Spec.Template.Spec.Containers[0]
		binary, _, _ := strings.Cut(path.Base(container.Image), ":")
		help := process.Exec(t, binary, nil, append(container.Args, "--help")...)
		unset := map[string]bool{}
		for line := range strings.Lines(help.Stdout + help.Stderr) {
			if strings.Contains(line, "(required)") {
				unset[strings.Fields(line)[0]] = true
			}
		}
		for _, variable := range container.Env {
			assert.Contains(t, help.Stdout+help.Stderr, " "+variable.Name+" ", binary)
			delete(unset, variable.Name)
			if variable.ValueFrom != nil {
				assert.Equal(t, "fleetview-"+name, variable.ValueFrom.SecretKeyRef.Name)
			}
		}
		assert.Empty(t, unset, "%s requires these", binary)
		assert.NotEmpty(t, container.Resources.Limits, name)
	}
}
