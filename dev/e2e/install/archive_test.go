//go:build e2e && linux

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/process"
)

func TestTheArchiveWorksWithoutTheSource(t *testing.T) {
	on := "linux-" + platform.Architecture
	output, err := runMake(t, "dist", "VERSION=0.0.0-test", "COMMAND_PLATFORMS="+on, "DEPLOYABLES=collector")
	require.NoError(t, err, output)
	root, err := process.Root()
	require.NoError(t, err)
	shell := func(dir, script string) string {
		command := exec.CommandContext(t.Context(), "sh", "-ec", script)
		command.Dir = dir
		command.Env = []string{"PATH=/usr/bin:/bin"}
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	elsewhere := t.TempDir()
	shell(filepath.Join(root, "bin"), "mv fleetview-*0.0.0-test-* "+elsewhere)
	assert.Regexp(t, `^\S+: OK\n\S+: OK\n$`, shell(elsewhere, "sha256sum -c *-checksums.txt; for each in *.tar.gz; do tar -xzf $each; done"))

	api := startGarden(t)
	for _, name := range []string{"fleetview-command-0.0.0-test-" + on, "fleetview-0.0.0-test-" + on} {
		dir := filepath.Join(elsewhere, name)
		readme, err := os.ReadFile(filepath.Join(dir, "README.md"))
		require.NoError(t, err)
		for _, link := range regexp.MustCompile(`\]\((.+?)\)`).FindAllSubmatch(readme, -1) {
			assert.FileExists(t, filepath.Join(dir, string(link[1])))
		}
		query := regexp.MustCompile(`(?m)^\./fleetview .*query.*`).Find(readme)
		assert.Regexp(t, `web .* 3\n`, shell(dir, "cp "+api.Kubeconfig+" garden.yaml\n"+string(query)))
		assert.Contains(t, shell(dir, "./fleetview --version"), "0.0.0-test")
	}
}
