package cli

import (
	"context"
	"flag"
	"os"

	"github.com/fleetview-dev/fleetview/collector/internal/doctor"
)

func prepareDoctor(*flag.FlagSet) action {
	return withoutArguments(func(ctx context.Context) error {
		// An old schema or another garden is one of the faults to report, so it must not stop the command.
		return withPartsOfAnyGarden(ctx, unchecked, func(p parts) error {
			examination := doctor.Doctor{Pool: p.pool, Setting: p.settings.Setting, Catalog: p.syncer, Garden: p.mode, Report: doctor.Report{Output: os.Stdout}}
			if !examination.Run(ctx) {
				return errFoundFaults
			}
			return nil
		})
	})
}
