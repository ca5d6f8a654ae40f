// Package figures holds a benchmark's results.
package figures

import "slices"

// The keys of a ratio's spread end in these.
const (
	Low  = "_p10"
	High = "_p90"
)

// Percentile returns the nearest rank.
func Percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}

// Median is the 50th percentile.
func Median(values []float64) float64 { return Percentile(values, 50) }

// PutRatio stores the ratio of two medians, and the spread of the ratios of the pairs, which were measured one after the other.
func PutRatio(into map[string]float64, key string, above, below []float64) {
	pairs := make([]float64, len(above))
	for i := range pairs {
		pairs[i] = above[i] / below[i]
	}
	into[key] = Median(above) / Median(below)
	into[key+Low] = Percentile(pairs, 10)
	into[key+High] = Percentile(pairs, 90)
}
