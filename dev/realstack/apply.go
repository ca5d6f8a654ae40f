//go:build e2e

package realstack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Apply applies objects on the server's side, which refuses any field that it does not know.
func (a *APIServer) Apply(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		kind, err := a.Client.GroupVersionKindFor(object)
		if err != nil {
			return err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
		if err != nil {
			return err
		}
		applied := &unstructured.Unstructured{Object: content}
		applied.SetGroupVersionKind(kind)
		err = a.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(applied), client.FieldOwner("realstack"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", kind.Kind, client.ObjectKeyFromObject(object), err)
		}
	}
	return nil
}

// InstallChart renders a chart in deploy/charts, applies it, and returns its objects.
func (a *APIServer) InstallChart(ctx context.Context, chart, namespace string, values ...string) ([]client.Object, error) {
	manifest, err := RenderChart(ctx, chart, namespace, values...)
	if err != nil {
		return nil, err
	}
	objects, err := Decode(manifest)
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", chart, err)
	}
	if err := a.CreateNamespace(ctx, namespace); err != nil {
		return nil, err
	}
	return objects, a.Apply(ctx, objects...)
}

// InstallCRDs installs files from a Go module that we depend on.
func (a *APIServer) InstallCRDs(ctx context.Context, module string, paths ...string) error {
	dir, err := ModuleDir(ctx, module)
	if err != nil {
		return err
	}
	options := envtest.CRDInstallOptions{ErrorIfPathMissing: true, MaxTime: waitTimeout}
	for _, path := range paths {
		options.Paths = append(options.Paths, filepath.Join(dir, path))
	}
	_, err = envtest.InstallCRDs(a.Config, options)
	return err
}

// Decode splits a YAML manifest into unstructured objects.
func Decode(manifest []byte) ([]client.Object, error) {
	var objects []client.Object
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifest)); ; {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object.Object != nil {
			objects = append(objects, &object)
		}
	}
}

// OfType returns the objects that are a T.
func OfType[T client.Object](objects []client.Object) []T {
	var found []T
	for _, object := range objects {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}
