package gardenconn_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func TestACAFileIsTakenWholeOrRefusedByName(t *testing.T) {
	shoot := &landscape.Shoot{}
	l := landscape.New(t, shoot)
	_, _, pem := shoot.Credentials()
	ca, dir := string(pem), t.TempDir()
	file, config := filepath.Join(dir, "roots.pem"), filepath.Join(dir, "config.yaml")
	require.NoError(t, os.WriteFile(config, []byte("tls_config: {ca_file: roots.pem}"), 0o600))
	lines := strings.SplitAfter(ca, "\n")

	for name, c := range map[string]struct {
		second string
		taken  bool
	}{
		"sound":            {ca, true},
		"under a comment":  {"# Our own CA\n" + ca, true},
		"from Windows":     {strings.ReplaceAll(ca, "\n", "\r\n"), true},
		"indented":         {"  " + strings.Join(lines, "  "), false},
		"without its end":  {strings.Join(lines[:3], ""), false},
		"without its head": {strings.Join(lines[1:], ""), false},
		"a line short":     {lines[0] + strings.Join(lines[2:], ""), false},
	} {
		require.NoError(t, os.WriteFile(file, []byte(ca+c.second), 0o600))
		for setting, s := range map[string]gardenconn.Prometheus{
			"PROMETHEUS_CA_FILE":     {Mode: gardenconn.PerShoot, CAFile: file},
			"PROMETHEUS_HTTP_CONFIG": {Mode: gardenconn.Mode(l.CentralURL), HTTPConfigFile: config},
		} {
			if _, err := gardenconn.Open(gardenconn.Settings{Access: gardenconn.Access{Kubeconfig: l.Kubeconfig}}, s, slog.New(slog.DiscardHandler), nil); c.taken {
				assert.NoError(t, err, name)
			} else {
				assert.ErrorContains(t, err, setting+": only 1 of the 2 certificates in "+file, name)
			}
		}
	}
}
