// Package store holds the collector's SQL. Edit queries/ and run `make generate`.
package store
