//go:build e2e

package stack

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

var routeValues = []string{
	"staffApi.httpRoute.host=fleet.example.com", "staffApi.httpRoute.parentRefs[0].name=internal", "staffApi.httpRoute.parentRefs[0].namespace=gateways",
	"organizationApi.enabled=true", "organizationApi.httpRoute.host=org.example.com", "organizationApi.httpRoute.parentRefs[0].name=public",
}

type httpRoute struct {
	Spec struct {
		Hostnames []string `json:"hostnames"`
		Rules     []struct {
			BackendRefs []struct {
				Name string `json:"name"`
				Port int32  `json:"port"`
			} `json:"backendRefs"`
			Timeouts map[string]string `json:"timeouts"`
		} `json:"rules"`
	} `json:"spec"`
}

func TestChartOffersAnHTTPRouteWithoutAnIngress(t *testing.T) {
	t.Parallel()
	assert.Empty(t, byName[httpRoute](t, render(t), "HTTPRoute"))
	objects := render(t, routeValues...)
	assert.Empty(t, byName[networkingv1.Ingress](t, objects, "Ingress"))
	routes, services := byName[httpRoute](t, objects, "HTTPRoute"), byName[corev1.Service](t, objects, "Service")
	require.Len(t, routes, 2)
	for part, route := range routes {
		backend, port := route.Spec.Rules[0].BackendRefs[0], services[part].Spec.Ports[0]
		assert.Equal(t, []any{services[part].Name, port.Port, "http"}, []any{backend.Name, backend.Port, port.Name})
	}
	assert.Equal(t, []string{"fleet.example.com"}, routes["staff-api"].Spec.Hostnames)
	assert.Equal(t, "0s", routes["organization-api"].Spec.Rules[0].Timeouts["request"], "streams are not cut")

	for value, want := range map[string]string{
		"publicApi.httpRoute.host=example.com":          "needs both host and parentRefs",
		"publicApi.httpRoute.parentRefs[0].name=public": "needs both host and parentRefs",
		"staffApi.gardenTokenSecret=token":              "no other part reaches the garden",
	} {
		_, err := realstack.RenderChart(t.Context(), "fleetview", "fleetview", append(slices.Clone(requiredValues), value)...)
		assert.ErrorContains(t, err, want)
	}
}
