// Package upgrade tests that what each release stored opens whole.
package upgrade
