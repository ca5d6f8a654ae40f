//go:build e2e

package realstack

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

const kubernetesVersion = "1.34"

func condaBin(ctx context.Context) (string, error) {
	return localpg.Conda(ctx, "kubernetes", "helm", "kubernetes-server="+kubernetesVersion, "etcd", "kubernetes-helm")
}

// controlPlaneBin returns the directory with kube-apiserver and etcd.
func controlPlaneBin(ctx context.Context) (string, error) {
	if localpg.Has("micromamba") {
		return condaBin(ctx)
	}
	cache, err := localpg.CacheDir()
	if err != nil {
		return "", err
	}
	var bin []byte
	err = localpg.Exclusively(filepath.Join(cache, "envtest.lock"), func() (err error) {
		bin, err = inRoot(ctx, "go", "-C", "tools/setup-envtest", "tool", "setup-envtest",
			"use", kubernetesVersion+".x", "--bin-dir", filepath.Join(cache, "envtest"), "--print", "path")
		return err
	})
	return strings.TrimSpace(string(bin)), err
}

// HelmCommand returns the program and its first arguments, for the top of the checkout.
func HelmCommand(ctx context.Context) ([]string, error) {
	if !localpg.Has("micromamba") {
		return []string{"go", "tool", "-modfile=tools/helm/go.mod", "helm"}, nil
	}
	bin, err := condaBin(ctx)
	return []string{filepath.Join(bin, "helm")}, err
}

// Helm runs helm at the top of the checkout and returns what it printed.
func Helm(ctx context.Context, args ...string) ([]byte, error) {
	helm, err := HelmCommand(ctx)
	if err != nil {
		return nil, err
	}
	return inRoot(ctx, helm[0], append(helm[1:], args...)...)
}

// ModuleDir returns where the source of a module that we depend on is.
func ModuleDir(ctx context.Context, module string) (string, error) {
	dir, err := inRoot(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module)
	return strings.TrimSpace(string(dir)), err
}

// RenderChart renders a chart in deploy/charts. Each value is in the form of helm's --set.
func RenderChart(ctx context.Context, chart, namespace string, values ...string) ([]byte, error) {
	args := []string{"template", "fleetview", "deploy/charts/" + chart, "--namespace", namespace, "--kube-version", kubernetesVersion}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	return Helm(ctx, args...)
}

func tool(name string) (string, error) {
	root, err := process.Root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", "tools", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%w; `make e2e-tools` builds it", err)
	}
	return path, nil
}

func inRoot(ctx context.Context, program string, args ...string) ([]byte, error) {
	root, err := process.Root()
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = root
	command.Stderr = &stderr
	// Keeps a developer's own cluster out of helm's reach.
	command.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, &stderr)
	}
	return output, nil
}
