package columns

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	safe "github.com/fleetview-dev/fleetview/internal/text"
)

// These write the cells of a CSV file.

func boolean(value *bool) string {
	if value == nil {
		return ""
	}
	return strconv.FormatBool(*value)
}

func decimal(amount float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(amount, 'f', 6, 64), "0"), ".")
}

func optionalDecimal(amount *float64) string {
	if amount == nil {
		return ""
	}
	return decimal(*amount)
}

func whole[T int32 | int64](n *T) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

func instant(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

var fullVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

func text(free string) string { return safe.Cell(free) }

func version(running string) string {
	if fullVersion.MatchString(running) {
		return running
	}
	return text(running)
}

// joined puts several values into one cell, each once.
func joined[T any](items []T, value func(T) string) string {
	var values []string
	for _, item := range items {
		v := value(item)
		if v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return version(strings.Join(values, " | "))
}
