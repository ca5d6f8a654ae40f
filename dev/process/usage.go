package process

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/prometheus/procfs"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// PeakMiB reads /proc, because a child's rusage starts from its parent's size.
func (p *Process) PeakMiB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("a process's peak memory can be read only on Linux"), err)
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes / 1024, err
}

// CPUSeconds returns what the process has used so far. It works only on Linux.
func (p *Process) CPUSeconds() (float64, error) {
	running, err := procfs.NewProc(p.PID())
	if err != nil {
		return 0, err
	}
	status, err := running.Stat()
	return status.CPUTime(), err
}
