package process

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/fleetview-dev/fleetview/internal/localpg"
)

const stopTimeout = 45 * time.Second

// Env is a child's whole environment. It inherits nothing, so that a
// developer's own KUBECONFIG or proxy can never be reached from a test.
type Env map[string]string

func (e Env) list() []string {
	list := make([]string, 0, len(e))
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	return list
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs a binary to its end. An exit status other than 0 is no error.
func Run(ctx context.Context, binary string, env Env, args ...string) (Result, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, binary, args...)
	command.Env = env.list()
	command.Stdout = &stdout
	command.Stderr = &stderr
	command.SysProcAttr = localpg.ChildAttributes()
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = ctx.Err()
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: command.ProcessState.ExitCode()}, err
}

// Process is a running child.
type Process struct {
	// URL and MetricsURL are set by StartService.
	URL, MetricsURL string

	command *exec.Cmd
	output  *os.File
	exited  chan struct{}
	exitErr error
}

// Start starts any program. It runs until Stop or Kill.
func Start(binary string, env Env, args ...string) (*Process, error) {
	command := exec.CommandContext(context.Background(), binary, args...)
	command.Env = env.list()
	command.SysProcAttr = localpg.ChildAttributes()
	return StartCommand(command)
}

// StartCommand is Start for a command that the caller has prepared.
func StartCommand(command *exec.Cmd) (*Process, error) {
	// A pipe would deliver a line of the log later than the answer that follows it.
	output, err := os.CreateTemp("", "fleetview-output-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(output.Name()); err != nil {
		return nil, err
	}
	p := &Process{command: command, output: output, exited: make(chan struct{})}
	command.Stdout = output
	command.Stderr = output
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.exitErr = command.Wait()
		close(p.exited)
	}()
	return p, nil
}

// StartService starts one of our deployables on free loopback ports, unless env
// names others, and waits until it listens.
func StartService(ctx context.Context, binary string, env Env, args ...string) (*Process, error) {
	withPorts := Env{"LISTEN_ADDR": "127.0.0.1:0", "METRICS_ADDR": "127.0.0.1:0"}
	for name, value := range env {
		withPorts[name] = value
	}
	p, err := Start(binary, withPorts, args...)
	if err != nil {
		return nil, err
	}
	for !p.readAddresses() {
		select {
		case <-p.exited:
			return nil, fmt.Errorf("%s ended at start: %s", binary, p.Output())
		case <-ctx.Done():
			p.Kill()
			return nil, fmt.Errorf("wait for %s to listen: %w\n%s", binary, ctx.Err(), p.Output())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return p, nil
}

func (p *Process) readAddresses() bool {
	for line := range bytes.Lines([]byte(p.Output())) {
		var entry struct {
			Message     string `json:"msg"`
			Addr        string `json:"addr"`
			MetricsAddr string `json:"metrics_addr"`
		}
		if json.Unmarshal(line, &entry) == nil && entry.Message == "listening" {
			p.URL = "http://" + entry.Addr
			p.MetricsURL = "http://" + entry.MetricsAddr + "/metrics"
			return true
		}
	}
	return false
}

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Output returns all that the process has printed so far.
func (p *Process) Output() string {
	printed, err := io.ReadAll(io.NewSectionReader(p.output, 0, math.MaxInt64))
	if err != nil {
		return "read the output: " + err.Error()
	}
	return string(printed)
}

// Exited is closed when the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// State describes the ended process. Call it only after Exited is closed.
func (p *Process) State() *os.ProcessState { return p.command.ProcessState }

// Stop sends SIGTERM and waits. It reports an exit status other than 0.
func (p *Process) Stop() error { return p.StopWith(syscall.SIGTERM) }

// StopWith is Stop with another signal. A process that ignores it is killed.
func (p *Process) StopWith(signal os.Signal) error {
	_ = p.command.Process.Signal(signal) // fails only if it has ended already
	select {
	case <-p.exited:
		return p.exitErr
	case <-time.After(stopTimeout):
		p.Kill()
		return fmt.Errorf("%s did not stop within %s", p.command.Path, stopTimeout)
	}
}

// Kill ends the process at once, as `kill -9` does.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // fails only if it has ended already
	<-p.exited
}
