// Package diagnosis tests causes, events and forced upgrades through the real collector and staff API, with both sources.
package diagnosis
