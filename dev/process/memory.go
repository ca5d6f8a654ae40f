package process

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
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
