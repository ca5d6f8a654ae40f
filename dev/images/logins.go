package main

import (
	"errors"
	"path/filepath"

	"github.com/docker/cli/cli/config"
)

// helmLogins is the path of the file that `helm registry login` writes, in Docker's format.
type helmLogins string

// Get implements authn.Helper. After an error, the next keychain is tried.
func (path helmLogins) Get(registry string) (user, password string, _ error) {
	file, err := config.Load(filepath.Dir(string(path)))
	if err != nil {
		return "", "", err
	}
	login, err := file.GetAuthConfig(registry)
	if err == nil && login.Username == "" {
		err = errors.New("no login")
	}
	return login.Username, login.Password, err
}
