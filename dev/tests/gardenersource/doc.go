// Package gardenersource tests the source gardener, with the real binaries on a simulated landscape.
package gardenersource
