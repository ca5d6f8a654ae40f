// Package fundamentsource holds the tests that follow a fault from the garden or a shoot, through
// the real collector, to what the real staff API and pages say of it.
package fundamentsource
