// Package upgrade tests that what each release stored opens whole. Its testdata has a dump that
// the release wrote, and what its staff API answered then. The command record adds a release.
package upgrade
