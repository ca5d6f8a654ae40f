package up

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// runningFile is in a data folder, which only its user may enter.
const runningFile = "running.json"

// Instance is how the other commands reach a `fleetview up`.
type Instance struct {
	// Garden describes its target, which is on this Server.
	Garden, Server string
	// Namespaces is as in target.Target.
	Namespaces []string
	URL, Token string
}

func (d *data) announce(instance Instance) error {
	encoded, err := json.Marshal(instance)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.dir, runningFile), encoded, 0o600)
}

func (d *data) withdraw() error { return os.RemoveAll(filepath.Join(d.dir, runningFile)) }

// Running returns this user's instances. One that was killed leaves its file, but holds no lock.
func Running() (instances []Instance, _ error) {
	home, err := dataHome()
	if err != nil {
		return nil, err
	}
	folders, err := fs.Glob(os.DirFS(home), "local-*/"+runningFile)
	if err != nil {
		return nil, err
	}
	for _, name := range folders {
		path := filepath.Join(home, name)
		lock, err := tryLock(filepath.Dir(path), syscall.LOCK_SH)
		if err == nil {
			_ = lock.Close() // nothing was written
			continue
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, err
		}
		encoded, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var instance Instance
		if err := json.Unmarshal(encoded, &instance); err != nil {
			return nil, err
		}
		instances = append(instances, instance)
	}
	return instances, nil
}
