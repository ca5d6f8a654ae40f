package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

func TestASampleLimitCannotBeSwitchedOff(t *testing.T) {
	for _, variable := range []string{"SAMPLE_LIMIT", "NODE_SAMPLE_LIMIT"} {
		for _, value := range []string{"0", "-1", "1e+06", "many", "99999999999"} {
			_, err := settings.Parse[Settings](map[string]string{"EXTENSION_NAMESPACE": "here", variable: value})
			require.ErrorContains(t, err, variable+`: "`+value+`"`)
		}
	}
}

func TestAMemoryLimitThatCannotBeMeantIsRefused(t *testing.T) {
	for _, value := range []string{"0", "512", "512m", "-1Gi", "1GB", "lots"} {
		_, err := settings.Parse[Settings](map[string]string{"EXTENSION_NAMESPACE": "here", "EXPORTER_MEMORY_LIMIT": value})
		require.ErrorContains(t, err, `EXPORTER_MEMORY_LIMIT: "`+value+`"`)
	}
}
