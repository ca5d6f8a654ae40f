// Package faults runs the real processes while things around them break. It holds only tests.
package faults
