package install

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// Chromium returns a browser for the page tests: the one in CHROMIUM, one that
// is installed, or Debian's.
func Chromium(ctx context.Context) (string, error) {
	for _, name := range []string{
		os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if !localpg.Has("apt-get") {
		return "", errors.New("no Chromium or Chrome found: install one, and set CHROMIUM if it is not on the PATH")
	}
	if err := Apt(ctx, "chromium", "fonts-dejavu-core"); err != nil {
		return "", err
	}
	return exec.LookPath("chromium")
}
