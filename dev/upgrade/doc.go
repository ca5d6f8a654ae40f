// Package upgrade tests the way from the last release to this build, and back, with the real binaries of both.
package upgrade
