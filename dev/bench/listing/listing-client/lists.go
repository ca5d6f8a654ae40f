package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/dev/bench/listing/report"
	"github.com/fleetview-dev/fleetview/dev/realstack/bytecount"
)

// fromLists is the design that ours replaces, at its best: three lists side by
// side from the API server's cache, in protobuf, compressed, and never throttled.
func fromLists(config *rest.Config) (reader, error) {
	var received atomic.Int64
	config.ContentType = runtime.ContentTypeProtobuf
	config.QPS = -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return countingTransport{next, &received} })
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	partial, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}

	cached := metav1.ListOptions{ResourceVersion: "0"}
	unfinished := metav1.ListOptions{ResourceVersion: "0", FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"}
	return func(ctx context.Context) (report.Counts, int64, error) {
		var nodes *corev1.NodeList
		var pods *metav1.PartialObjectMetadataList
		var lists errgroup.Group
		lists.Go(func() (err error) {
			nodes, err = core.Nodes().List(ctx, cached)
			return err
		})
		lists.Go(func() error {
			_, err := partial.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).List(ctx, cached)
			return err
		})
		lists.Go(func() (err error) {
			pods, err = partial.Resource(corev1.SchemeGroupVersion.WithResource("pods")).List(ctx, unfinished)
			return err
		})
		if err := lists.Wait(); err != nil {
			return report.Counts{}, 0, err
		}
		return count(nodes.Items, pods.Items), received.Swap(0), nil
	}, nil
}

func count(nodes []corev1.Node, pods []metav1.PartialObjectMetadata) report.Counts {
	counts := report.Counts{Nodes: len(nodes), PoolNodes: map[string]int{}, Pods: map[string]int{}}
	for i := range nodes {
		status := &nodes[i].Status
		counts.PoolNodes[nodes[i].Labels["worker.gardener.cloud/pool"]]++
		counts.PodsAllocatable += status.Allocatable.Pods().Value()
		counts.CPUAllocatableM += status.Allocatable.Cpu().MilliValue()
		counts.MemoryAllocatableMi += status.Allocatable.Memory().Value() >> 20
		for _, condition := range status.Conditions {
			if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue {
				counts.NodesReady++
			}
		}
	}
	for i := range pods {
		counts.Pods[pods[i].Namespace]++
	}
	return counts
}

// countingTransport unpacks answers itself, because net/http would hide their size as sent.
type countingTransport struct {
	next     http.RoundTripper
	received *atomic.Int64
}

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = bytecount.Body(response.Body, t.received)
	if response.Header.Get("Content-Encoding") != "gzip" {
		return response, nil // the API server leaves small answers as they are
	}
	unpacked, err := gzip.NewReader(response.Body)
	if err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{unpacked, response.Body}
	return response, nil
}
