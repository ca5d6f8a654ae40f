package database

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These go no further than parse, since a URL that slipped through would dial the default socket.
func TestWhatPgxWouldTakeForKeywordsIsRefused(t *testing.T) {
	const url = "postgres://role:hunter2@db.example.com/fleet?sslmode=require"
	for value, want := range map[string]string{
		`"` + url + `"`: "in quotes", "'" + url + "'": "in quotes", "“" + url + "”": "in quotes", `"host=db.example.com"`: "in quotes",
		"DATABASE_URL=" + url: "not a valid", "jdbc:" + url: "not a valid", "<" + url + ">": "not a valid", url[1:]: "not a valid",
	} {
		_, err := parse(value, Options{})
		require.ErrorContains(t, err, want, value)
		assert.ErrorContains(t, err, "DATABASE_URL")
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for _, value := range []string{url, "postgresql://db.example.com", "host = db.example.com password='a b'"} {
		config, err := parse(value, Options{})
		require.NoError(t, err)
		assert.Equal(t, "db.example.com", config.ConnConfig.Host)
	}
}
