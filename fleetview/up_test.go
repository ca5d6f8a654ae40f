package main

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	api "k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/localtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// kubeconfig serves a garden over TLS, without which client-go sends no credentials.
func kubeconfig(t *testing.T, garden http.Handler, user api.AuthInfo, namespace string) (path string, _ *httptest.Server) {
	t.Helper()
	server := httptest.NewTLSServer(garden)
	t.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	path = filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"garden": {Server: server.URL, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*api.AuthInfo{"garden": &user},
		Contexts:       map[string]*api.Context{"garden": {Cluster: "garden", AuthInfo: "garden", Namespace: namespace}},
		CurrentContext: "garden",
	}, path))
	return path, server
}

func proxyTo(t *testing.T, l *landscape.Landscape) http.Handler {
	t.Helper()
	target, err := url.Parse(l.RESTConfig().Host)
	require.NoError(t, err)
	return httputil.NewSingleHostReverseProxy(target)
}

func plugin(script string) api.AuthInfo {
	return api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.IfAvailableExecInteractiveMode, Command: "sh", Args: []string{"-c", script},
	}}
}

func TestAMemberWithAnExecPluginSeesTheirProject(t *testing.T) {
	t.Parallel()
	web := &landscape.Shoot{Project: "acme", Namespace: "garden-acme", Name: "web", Nodes: []landscape.Node{landscape.NewNode("a", "worker")}}
	l := landscape.New(t, web, &landscape.Shoot{Project: "zoo", Namespace: "garden-zoo", Name: "cage"})
	l.Garden.SetFault(landscape.GardenForMembers)
	garden, strays := proxyTo(t, l), atomic.Int64{}
	path, server := kubeconfig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.Header.Get("Authorization") != "Bearer from-the-environment" {
			strays.Add(1)
		}
		garden.ServeHTTP(w, r)
	}), plugin(`printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$LOGIN"`), "garden-acme")
	env := localtest.Env(t, process.Env{"KUBECONFIG": path, "LOGIN": "from-the-environment", "PGSERVICE": "another", "PGCHANNELBINDING": "require"})

	first := localtest.Start(t, env)
	assert.Regexp(t, `(?s)Reading garden-acme in the garden.*First round: 1 of 1 clusters.*1 are measured`, first.Output())
	get := localtest.Visitor(t)
	get(first.Link[:strings.LastIndexByte(first.Link, '/')], http.StatusUnauthorized)
	home, _ := get(first.Link, http.StatusOK)
	_, list := get(home.String()+"/clusters", http.StatusOK)
	assert.Contains(t, list, web.UID())
	assert.NotContains(t, list, "cage")

	assert.Regexp(t, `acme +web +running .* 1 +1 `, process.Exec(t, "fleetview", env, "clusters").Stdout)
	another := maps.Clone(env)
	another["GARDEN_NAMESPACES"] = "garden-zoo"
	assert.Contains(t, process.Exec(t, "fleetview", another, "clusters", "--kubeconfig", path).Stderr, "only for garden-acme in the garden")
	assert.Contains(t, process.Exec(t, "fleetview", env, "clusters", "--kubeconfig", path).Stdout, "web")
	assert.Contains(t, process.Exec(t, "fleetview", env, "usage", "--by", "colour", "-o", "json").Stderr, "it takes organization")
	assert.Contains(t, process.Exec(t, "fleetview", env, "up").Stderr, "another `fleetview up` is running")
	running, err := filepath.Glob(filepath.Join(env["FLEETVIEW_DATA"], "*", "*", "postmaster.pid"))
	require.NoError(t, err)
	require.Len(t, running, 1)
	require.NoError(t, first.StopWith(os.Interrupt))
	assert.NoFileExists(t, running[0], "PostgreSQL has shut down")
	_, err = new(net.Dialer).DialContext(t.Context(), "tcp", home.Host)
	require.Error(t, err, "the pages have stopped")

	assert.Contains(t, process.Exec(t, "fleetview", env, "clusters").Stderr, "no `fleetview up` is running")

	// Earlier releases gave the folder this name too.
	digest := sha256.Sum256([]byte(server.URL + " garden-acme"))
	assert.FileExists(t, filepath.Join(env["FLEETVIEW_DATA"], fmt.Sprintf("local-%x", digest[:6]), "data", "PG_VERSION"))
	env["POSTGRES_VERSION"] = "99" // the folder's own version counts
	queries := web.Queries()
	assert.Contains(t, localtest.Start(t, env).Output(), "1 are measured")
	assert.Equal(t, queries, web.Queries(), "the snapshot has lasted")
	assert.Zero(t, strays.Load(), "requests that wrote, or lacked the plugin's token")
}

func TestEachObstacleGetsOneSentence(t *testing.T) {
	t.Parallel()
	l := landscape.New(t, &landscape.Shoot{Project: "acme", Namespace: "garden-acme"})
	l.Garden.SetFault(landscape.GardenForMembers)
	answering := func(lists, discovery int) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/v1beta1") {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(discovery)
				_, _ = io.WriteString(w, "{}")
			} else {
				w.WriteHeader(lists)
			}
		})
	}
	at := func(garden http.Handler, user api.AuthInfo, namespace string) string {
		path, _ := kubeconfig(t, garden, user, namespace)
		return path
	}
	user := api.AuthInfo{Token: "token"}
	gone, server := kubeconfig(t, http.NotFoundHandler(), user, "")
	server.Close()
	notYAML := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.WriteFile(notYAML, []byte("just: [some\nwords"), 0o600))

	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing"):              "There is no kubeconfig in",
		notYAML:                                            "The kubeconfig cannot be read",
		gone:                                               "cannot be reached",
		at(answering(404, 404), user, ""):                  "is no garden",
		at(answering(403, 404), user, "default"):           "is no garden",
		at(answering(401, 401), user, ""):                  "does not accept your credentials",
		at(answering(403, 200), user, "garden-zoo"):        "You lack the rights to read the Shoots and the Project of garden-zoo",
		at(proxyTo(t, l), user, ""):                        "name your project's namespace in GARDEN_NAMESPACES",
		at(proxyTo(t, l), user, "default"):                 "belongs to a Project",
		at(proxyTo(t, l), plugin("exit 1"), "garden-acme"): "plugin sh gave no credentials",
	} {
		for _, command := range [][]string{{"up"}, {"query", "up"}} {
			result := process.Exec(t, "fleetview", process.Env{"KUBECONFIG": path, "PATH": os.Getenv("PATH")}, command...)
			assert.Equal(t, 1, result.ExitCode, want)
			assert.Contains(t, result.Stderr, want)
			assert.Regexp(t, `^fleetview: [A-Z][^\n]+\.\n$`, result.Stdout+result.Stderr)
		}
	}
}

func TestTheFlagsChooseAmongSeveralGardensAndAKilledOneIsForgotten(t *testing.T) {
	t.Parallel()
	file := api.NewConfig()
	for _, name := range []string{"one", "two"} {
		l := landscape.New(t, &landscape.Shoot{Project: name, Namespace: "garden-" + name, Name: "of-" + name})
		file.Clusters[name] = &api.Cluster{Server: l.RESTConfig().Host}
		file.Contexts[name] = &api.Context{Cluster: name}
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*file, path))
	env := localtest.Env(t, process.Env{"KUBECONFIG": path})
	run := func(args ...string) process.Result { return process.Exec(t, "fleetview", env, args...) }

	localtest.Start(t, env, "--context", "one")
	assert.Contains(t, run("clusters", "--context", "two").Stderr, "no `fleetview up` is running for this context")
	binary, err := process.Build(t.Context(), "fleetview")
	require.NoError(t, err)
	second, err := process.Start(binary, env, "up", "--context", "two")
	require.NoError(t, err)
	t.Cleanup(second.Kill)
	require.Eventually(t, func() bool { return strings.Contains(run("clusters", "--context", "two").Stdout, "of-two") }, testfleet.WaitTimeout, time.Second/2)
	assert.Contains(t, run("clusters").Stderr, "--context")
	assert.Contains(t, run("__complete", "query", "--context", "").Stdout, "one\ntwo\n")

	second.Kill()
	assert.Contains(t, run("clusters").Stdout, "of-one")
}

func TestWithoutPostgreSQLItPrintsTheCommandAndRunsNone(t *testing.T) {
	t.Parallel()
	programs := t.TempDir()
	for _, name := range []string{"sudo", "apt-get"} {
		require.NoError(t, os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n: >\"$0.ran\"\n"), 0o755))
	}
	l := landscape.New(t, &landscape.Shoot{Project: "acme", Namespace: "garden-acme"})
	env := localtest.Env(t, process.Env{"KUBECONFIG": l.Kubeconfig, "PATH": programs, "FLEETVIEW_CACHE": t.TempDir(), "POSTGRES_BIN": programs})
	assert.Contains(t, process.Exec(t, "fleetview", env, "up").Stderr, "POSTGRES_BIN takes the directory that has initdb")

	// No machine has the version that this data folder asks for.
	delete(env, "POSTGRES_BIN")
	locks, err := filepath.Glob(filepath.Join(env["FLEETVIEW_DATA"], "*.lock"))
	require.NoError(t, err)
	data := filepath.Join(strings.TrimSuffix(locks[0], ".lock"), "data")
	require.NoError(t, os.MkdirAll(data, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(data, "PG_VERSION"), []byte("99\n"), 0o600))
	result := process.Exec(t, "fleetview", env, "up")
	assert.Equal(t, 1, result.ExitCode)
	assert.Contains(t, result.Stderr, "\n  sudo apt-get install postgresql-99\n")
	env["POSTGRES_BIN"], err = localpg.Find(t.Context(), 0)
	require.NoError(t, err)
	assert.Contains(t, process.Exec(t, "fleetview", env, "up").Stderr, "the data needs PostgreSQL 99")
	assert.NoFileExists(t, filepath.Join(programs, "sudo.ran"))
	assert.NoFileExists(t, filepath.Join(programs, "apt-get.ran"))
}
