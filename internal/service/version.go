package service

import "runtime/debug"

// version is set by the linker in `make build` and `make dist`.
var version string

// Version names this build: the stamped release, else the module version that
// `go install` recorded.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
