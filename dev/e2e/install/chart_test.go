//go:build e2e && linux

package install

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/controller/tokenrequestor"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetview-dev/fleetview/dev/issuer"
	"github.com/fleetview-dev/fleetview/dev/localtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// landscape is one API server that plays the garden and the runtime cluster.
type landscape struct {
	kubelet
	registry, values string
	db               postgres.Database
}

func pushImages(t *testing.T) string {
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		images.ServeHTTP(w, r)
	}))
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(t.TempDir(), "config.json"))
	t.Cleanup(server.Close)
	address := server.Listener.Addr().String() + "/fleetview"
	helm, err := realstack.HelmCommand(t.Context())
	require.NoError(t, err)
	// The other images and platforms would only take longer to compile.
	args := []string{
		"images", "REGISTRY=" + address, "HELM=" + strings.Join(helm, " "),
		"IMAGE_PLATFORMS=linux-" + platform.Architecture, "DEPLOYABLES=collector platform-admin-api garden-access",
	}
	output, err := runMake(t, append(args, "DEPLOYABLES=garden-access")...)
	require.Error(t, err)
	require.Contains(t, output, "sign in first")
	_, err = realstack.Helm(t.Context(), "registry", "login", "--plain-http", "--username=operator", "--password=sesame", server.Listener.Addr().String())
	require.NoError(t, err)
	output, err = runMake(t, args...)
	require.NoError(t, err, output)
	output, err = runMake(t, append(args, "DEPLOYABLES=garden-access")...)
	require.NoError(t, err, "the same build again: %s", output)
	output, err = runMake(t, append(args, "DEPLOYABLES=garden-access", "LDFLAGS=-s -X main.other=build")...)
	require.Error(t, err)
	require.Contains(t, output, "exists with other content")
	return address
}

func (l landscape) helm(verb, release, chart string, more ...string) ([]byte, error) {
	return realstack.Helm(l.t.Context(), append([]string{
		verb, release, "oci://" + l.registry + "/charts/" + chart, "--plain-http", "--kubeconfig", l.api.Kubeconfig, "--namespace", namespace,
	}, more...)...)
}

func (l landscape) writeSecret(database, clientSecret string) {
	require.NoError(l.t, l.api.Apply(l.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "fleetview-migration"},
		Data: map[string][]byte{
			"DATABASE_URL": fmt.Appendf(nil, "postgres://admin:p%%40ss%%2Fword@%s/%s\n", l.db.Address(), database), "OIDC_CLIENT_SECRET": []byte(clientSecret),
		},
	}))
}

func (l landscape) writeCA(ca []byte) {
	require.NoError(l.t, l.api.Apply(l.t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "database-ca"}, Data: map[string]string{"ca.crt": string(ca)},
	}))
}

// release runs the hook's pod, as the job controller would. It returns that pod.
func (l landscape) release(verb string) corev1.PodSpec {
	done := make(chan error, 1)
	go func() {
		_, err := l.helm(verb, "fleetview", "fleetview", "--values", l.values)
		done <- err
	}()
	var job batchv1.Job
	eventually(l.t, "the migration job", func(ctx context.Context) error {
		err := l.api.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "fleetview-migrate"}, &job)
		if err == nil && job.Status.Succeeded > 0 {
			return errors.New("it is still the earlier one")
		}
		return err
	})
	output, succeeded := l.run(job.Spec.Template.Spec)
	require.True(l.t, succeeded, output)
	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue}, {Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}}
	require.NoError(l.t, l.api.Client.Status().Update(l.t.Context(), &job))
	require.NoError(l.t, <-done)
	return job.Spec.Template.Spec
}

// fillTokens runs Gardener's token requestor as gardener-operator sets it up.
func (l landscape) fillTokens() {
	requestor := tokenrequestor.Reconciler{
		SourceClient: l.api.Client, TargetClient: l.api.Client, Clock: clock.RealClock{}, JitterFunc: wait.Jitter,
		APIAudiences: []string{constants.GardenerAudience}, Classes: []string{resourcesv1alpha1.ResourceManagerClassGarden},
	}
	var secrets corev1.SecretList
	require.NoError(l.t, l.api.Client.List(l.t.Context(), &secrets, client.InNamespace(namespace)))
	for _, secret := range secrets.Items {
		_, err := requestor.Reconcile(l.t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&secret)})
		require.NoError(l.t, err)
	}
}

func (l landscape) pod(part string) corev1.PodSpec {
	var deployment appsv1.Deployment
	l.get("fleetview-"+part, &deployment)
	return deployment.Spec.Template.Spec
}

// credentials has all that an upgrade must leave alone.
func (l landscape) credentials() []string {
	connection, err := pgx.Connect(l.t.Context(), l.db.AdminURL())
	require.NoError(l.t, err)
	defer connection.Close(l.t.Context())
	var stored string
	require.NoError(l.t, connection.QueryRow(l.t.Context(), "SELECT string_agg(rolpassword, ' ' ORDER BY rolname) FROM pg_authid").Scan(&stored))
	staff := l.secret("fleetview-staff-api")
	return []string{
		stored, string(staff["DATABASE_URL"]), string(staff["SESSION_SECRET"]),
		string(l.secret("fleetview-collector")["DATABASE_URL"]), string(l.secret("fleetview-collector-garden-token")["token"]),
	}
}

func TestTheGuideLeadsFromAnEmptyDatabaseToAShootsNodes(t *testing.T) {
	l := landscape{registry: pushImages(t), kubelet: kubelet{t, startGarden(t)}, values: filepath.Join(t.TempDir(), "values.yaml")}
	var ca []byte
	l.db, ca = startDatabase(t)
	port, err := localpg.FreePort(t.Context())
	require.NoError(t, err)
	staff := fmt.Sprint("127.0.0.1:", port)
	oidc := issuer.Start(t).Env("http://"+staff, nil)
	require.NoError(t, os.WriteFile(l.values, fmt.Appendf(nil, `
source: gardener
image: {registry: %q}
garden: {server: %q, certificateAuthorityData: %s}
database: {caConfigMap: database-ca}
collector: {env: {INVENTORY_INTERVAL: 5s}}
staffApi:
  env: {OIDC_ISSUER_URL: %q, OIDC_CLIENT_ID: %q, OIDC_REDIRECT_URL: %q, OIDC_ALLOWED_GROUPS: [%s]}
`, l.registry, l.api.Config.Host, base64.StdEncoding.EncodeToString(l.api.Config.CAData),
		oidc["OIDC_ISSUER_URL"], oidc["OIDC_CLIENT_ID"], oidc["OIDC_REDIRECT_URL"], issuer.Group), 0o600))

	_, err = l.helm("install", "fleetview-garden", "fleetview-garden", "--create-namespace")
	require.NoError(t, err)
	l.writeCA(ca)
	l.writeSecret("fleetview", oidc["OIDC_CLIENT_SECRET"])
	l.release("install")
	l.fillTokens()
	l.start(l.pod("garden-access"), "127.0.0.1:0")
	l.start(l.pod("collector"), "127.0.0.1:0")
	pages := l.start(l.pod("staff-api"), staff)

	get := localtest.Visitor(t)
	require.Eventually(t, func() bool { return strings.Contains(pages.Output(), "listening") }, time.Minute, 100*time.Millisecond)
	login, _ := get("http://"+staff+"/platform/sign-in", http.StatusOK)
	get(login.String()+"&confirmed=1", http.StatusOK)
	eventually(t, "the shoot's nodes", func(context.Context) error {
		_, page := get("http://"+staff+"/platform/clusters?view=capacity", http.StatusOK)
		if !strings.Contains(page, ">web<") || !strings.Contains(page, "<span>3</span>") {
			return errors.New("the page lacks them")
		}
		return nil
	})
	assert.Contains(t, pages.Output(), `"by":"session","what":"/platform/clusters"`)
	output, sound := l.run(l.pod("collector"), "doctor")
	assert.True(t, sound, output)
	assert.NotContains(t, string(l.secret("fleetview-staff-api")["DATABASE_URL"]), "admin")
	assert.NotContains(t, l.secret("fleetview-collector"), "OIDC_CLIENT_SECRET")

	before := l.credentials()
	l.writeSecret("fleetview", "rotated")
	job := l.release("upgrade")
	assert.Equal(t, before, l.credentials())
	assert.Equal(t, "rotated", string(l.secret("fleetview-staff-api")["OIDC_CLIENT_SECRET"]))

	l.applyRendered()
	l.checkTheJob(job, before, ca)
	l.checkWrongTokens()
}

// applyRendered does what a tool does that only renders templates. It leaves the job's rights in place.
func (l landscape) applyRendered() {
	render := func() []byte {
		manifest, err := realstack.Helm(l.t.Context(), "template", "fleetview", "deploy/charts/fleetview", "--namespace", namespace, "--values", l.values)
		require.NoError(l.t, err)
		return manifest
	}
	require.Equal(l.t, render(), render())
	objects, err := realstack.Decode(render())
	require.NoError(l.t, err)
	require.NoError(l.t, l.api.Apply(l.t.Context(), objects...))
}

func (l landscape) checkTheJob(job corev1.PodSpec, before []string, ca []byte) {
	t := l.t
	expect := func(wantSuccess bool, text string) {
		t.Helper()
		output, succeeded := l.run(job)
		assert.Equal(t, wantSuccess, succeeded, output)
		assert.Contains(t, output, text)
	}
	expect(true, "write the Secret fleetview-collector")
	assert.Equal(t, before, l.credentials())

	otherCA, _ := selfSigned(t)
	l.writeCA(otherCA)
	expect(false, "certificate")
	l.writeCA(ca)

	// As after a restore on a new server.
	require.NoError(t, l.db.Exec(t.Context(), "ALTER ROLE fleetview_collector PASSWORD NULL"))
	expect(true, "give fleetview_collector the password")
	assert.Equal(t, before[1:], l.credentials()[1:])

	// A second installation has no Secret yet, and shares the server's logins.
	before = l.credentials()
	own := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "fleetview-collector"}, Data: l.secret("fleetview-collector")}
	require.NoError(t, l.api.Client.Delete(t.Context(), own.DeepCopy()))
	expect(false, "the login fleetview_collector is in use")
	l.writeSecret("second", "any")
	expect(false, "also serves the database fleetview")

	l.writeSecret("fleetview", "any")
	own.Data["note"] = []byte("written by hand")
	require.NoError(t, l.api.Client.Create(t.Context(), own))
	expect(true, "left alone: the Secret fleetview-collector")
	assert.Equal(t, own.Data, l.secret("fleetview-collector"))
	assert.Equal(t, before, l.credentials())
}

func (l landscape) checkWrongTokens() {
	for account, want := range map[client.ObjectKey]string{
		{Namespace: "seed-local", Name: "fleetview-collector"}:  "a gardenlet has filled",
		{Namespace: namespace, Name: "fleetview-garden-access"}: "may write Roles",
		{Namespace: "default", Name: "stranger"}:                `takes us for "system:serviceaccount:default:stranger"`,
	} {
		require.NoError(l.t, l.api.CreateNamespace(l.t.Context(), account.Namespace))
		identity, err := l.api.ServiceAccount(l.t.Context(), account.Namespace, account.Name)
		require.NoError(l.t, err)
		require.NoError(l.t, l.api.Apply(l.t.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "fleetview-collector-garden-token"},
			Data:       map[string][]byte{"token": []byte(identity.Config.BearerToken)},
		}))
		output, sound := l.run(l.pod("collector"), "doctor")
		assert.False(l.t, sound)
		assert.Contains(l.t, output, want)
	}
}
