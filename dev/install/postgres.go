package install

import (
	"context"
	"errors"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// Postgres returns the directory with initdb and postgres. Unlike `fleetview up`, it may use the system's package manager.
func Postgres(ctx context.Context) (string, error) {
	bin, err := localpg.Find(ctx, 0)
	missing, isMissing := errors.AsType[*localpg.MissingError](err)
	switch {
	case !isMissing:
		return bin, err
	case localpg.Has("apt-get"):
		err = Apt(ctx, missing.DebianPackage())
	case localpg.Has("brew"):
		err = localpg.RunInstaller(ctx, strings.Fields(missing.Command())...)
	}
	if err != nil {
		return "", err
	}
	return localpg.Find(ctx, 0)
}
