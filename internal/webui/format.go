package webui

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Number writes a whole number with its thousands set apart: 12,345.
func Number[T ~int | ~int32 | ~int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun, which takes a plain "s": 1 cluster, 2 clusters.
func Count[T ~int | ~int32 | ~int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Cores writes millicores as cores, without the unit: 7.9, or 1,204.
func Cores(millicores int64) string { return Decimal(float64(millicores) / 1000) }

// Memory writes MiB in the largest unit that fits: 1.2 TiB.
func Memory(mebibytes int64) string {
	amount := float64(mebibytes)
	units := []string{"MiB", "GiB", "TiB", "PiB"}
	for math.Round(amount) >= 1024 && len(units) > 1 {
		amount = amount / 1024
		units = units[1:]
	}
	return Decimal(amount) + " " + units[0]
}

// Decimal writes an amount that is not negative, with one decimal while it is small: 7.9, or 1,204.
func Decimal(amount float64) string {
	if amount >= 100 {
		return Number(int64(math.Round(amount)))
	}
	return strings.TrimSuffix(strconv.FormatFloat(amount, 'f', 1, 64), ".0")
}

// Span writes a length of time in one unit, rounded down: 45 s, 4 min, 3 h, 12 days.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(d, 0)/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return Count(int64(d/(24*time.Hour)), "day")
}

// Ago writes an age: 4 min ago.
func Ago(age time.Duration) string {
	if age < time.Second {
		return "just now"
	}
	return Span(age) + " ago"
}

// Exact writes an instant for a tooltip: 2026-03-01 14:05:09 UTC.
func Exact(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
