//go:build e2e && linux

package install

import (
	"archive/tar"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

const imageUser = 65532

// kubelet runs a pod's command within its unpacked image, with only the environment and the files of its spec.
type kubelet struct {
	t   *testing.T
	api *realstack.APIServer
}

// start takes an address on loopback, because pods share this machine's network. With args, it is `kubectl exec`.
func (k kubelet) start(pod corev1.PodSpec, listen string, args ...string) *process.Process {
	container := pod.Containers[0]
	root := k.t.TempDir()
	require.NoError(k.t, os.Chmod(root, 0o755))
	config := k.unpack(container.Image, root)
	require.Equal(k.t, "65532:65532", config.User)
	if args == nil {
		args = container.Args
	}

	command := exec.CommandContext(k.t.Context(), config.Entrypoint[0], args...)
	command.Dir = "/"
	command.Env = append(k.environment(container), "LISTEN_ADDR="+listen, "METRICS_ADDR=127.0.0.1:0")
	k.write(filepath.Join(root, "etc/hosts"), []byte("127.0.0.1 localhost\n"), 0o644)
	k.mountVolumes(pod, root)
	if pod.AutomountServiceAccountToken == nil {
		command.Env = append(command.Env, k.mountAccount(pod.ServiceAccountName, root)...)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: imageUser, Gid: imageUser, NoSetGroups: true}}
	if os.Geteuid() != 0 {
		command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Geteuid(), Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: imageUser, HostID: os.Getegid(), Size: 1}}
	}
	running, err := process.StartCommand(command)
	require.NoError(k.t, err)
	k.t.Cleanup(func() {
		running.Kill()
		if k.t.Failed() {
			k.t.Logf("%s %v:\n%s", container.Image, args, running.Output())
		}
	})
	return running
}

// run waits for the end.
func (k kubelet) run(pod corev1.PodSpec, args ...string) (output string, succeeded bool) {
	running := k.start(pod, "127.0.0.1:0", args...)
	<-running.Exited()
	return running.Output(), running.State().Success()
}

func (k kubelet) unpack(reference, root string) v1.Config {
	tag, err := name.NewTag(reference)
	require.NoError(k.t, err)
	image, err := remote.Image(tag, remote.WithPlatform(platform), remote.WithAuth(&authn.Basic{Username: "operator", Password: "sesame"}))
	require.NoError(k.t, err)
	content := mutate.Extract(image)
	defer content.Close()
	for files := tar.NewReader(content); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(k.t, err)
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(files)
			require.NoError(k.t, err)
			k.write(filepath.Join(root, header.Name), data, header.FileInfo().Mode())
		}
	}
	config, err := image.ConfigFile()
	require.NoError(k.t, err)
	return config.Config
}

func (k kubelet) write(path string, data []byte, mode os.FileMode) {
	require.NoError(k.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(k.t, os.WriteFile(path, data, mode))
}

func (k kubelet) get(name string, into client.Object) {
	require.NoError(k.t, k.api.Client.Get(k.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, into))
}

func (k kubelet) secret(name string) map[string][]byte {
	var secret corev1.Secret
	k.get(name, &secret)
	return secret.Data
}

func (k kubelet) environment(container corev1.Container) (variables []string) {
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			variables = append(variables, variable.Name+"="+variable.Value)
			continue
		}
		from := variable.ValueFrom.SecretKeyRef
		value, found := k.secret(from.Name)[from.Key]
		require.True(k.t, found || from.Optional != nil, "%s lacks %s", from.Name, from.Key)
		if found {
			variables = append(variables, variable.Name+"="+string(value))
		}
	}
	return variables
}

func (k kubelet) mountVolumes(pod corev1.PodSpec, root string) {
	volumes := map[string]corev1.Volume{}
	for _, volume := range pod.Volumes {
		volumes[volume.Name] = volume
	}
	for _, mount := range pod.Containers[0].VolumeMounts {
		volume := volumes[mount.Name]
		if volume.Secret != nil {
			for _, item := range volume.Secret.Items {
				data := k.secret(volume.Secret.SecretName)
				require.Contains(k.t, data, item.Key)
				k.write(filepath.Join(root, mount.MountPath, item.Path), data[item.Key], 0o644)
			}
			continue
		}
		var configMap corev1.ConfigMap
		k.get(volume.ConfigMap.Name, &configMap)
		for key, text := range configMap.Data {
			k.write(filepath.Join(root, mount.MountPath, key), []byte(text), 0o644)
		}
	}
}

func (k kubelet) mountAccount(account, root string) (variables []string) {
	k.get(account, &corev1.ServiceAccount{})
	identity, err := k.api.ServiceAccount(k.t.Context(), namespace, account)
	require.NoError(k.t, err)
	dir := filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount")
	k.write(filepath.Join(dir, "token"), []byte(identity.Config.BearerToken), 0o644)
	k.write(filepath.Join(dir, "ca.crt"), identity.Config.CAData, 0o644)
	server, err := url.Parse(identity.Config.Host)
	require.NoError(k.t, err)
	return []string{"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port()}
}
