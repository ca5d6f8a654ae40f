//go:build e2e

// Package realstack runs real components on loopback, for the end-to-end tests
// and the benchmarks: kube-apiserver and etcd with RBAC on, Gardener's API server,
// its resource manager, kube-state-metrics, Prometheus and our Gardener extension. Flags and scrape configurations come
// from Gardener's own code and from the extension's binary, never from a copy.
//
// One API server plays garden, seed and shoot. No kubelet runs, so small
// stand-ins serve what kubelets, cAdvisor and node-exporter would.
//
//	api, err := realstack.StartAPIServer(ctx)
//	defer api.Close()
//	err = api.Populate(ctx, workload)
//	monitoring, err := api.StartMonitoring(ctx, realstack.MonitoringOptions{Pods: realstack.TenantMetrics})
//	defer monitoring.Close()
//	err = api.CreateProject(ctx, "garden-acme", organizationID)
//	err = api.CreateShoot(ctx, realstack.Shoot{Namespace: "garden-acme", Name: "web", ClusterID: id}, monitoring)
//
// A deployable then finds that shoot with GARDENER_KUBECONFIG set to api.Kubeconfig.
package realstack
