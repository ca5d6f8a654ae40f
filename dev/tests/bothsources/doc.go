// Package bothsources tests causes, events, forced upgrades and history through the real collector and APIs, with both sources.
package bothsources
