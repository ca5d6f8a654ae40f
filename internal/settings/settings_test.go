package settings_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

type example struct {
	settings.Process
	settings.Database
	settings.CORS
	Login settings.URL  `env:"LOGIN_URL" help:"a URL"`
	Names settings.List `env:"NAMES" help:"names"`
}

func TestParseAcceptsWhatPeopleType(t *testing.T) {
	got, err := settings.Parse[example](map[string]string{
		"DATABASE_URL":         " postgres://db/fleet\r\n",
		"LISTEN_ADDR":          "  ",
		"LOG_LEVEL":            "Debug",
		"SHUTDOWN_TIMEOUT":     " 1s ",
		"CORS_ALLOWED_ORIGINS": "https://A.example.com/ , http://localhost:4200,",
		"LOGIN_URL":            "https://login.example.com/staff/",
		"NAMES":                "a, b,,",
	})
	require.NoError(t, err)
	assert.Equal(t, settings.Secret("postgres://db/fleet"), got.DatabaseURL)
	assert.Equal(t, settings.Address(":8080"), got.ListenAddr)
	assert.Empty(t, got.MetricsAddr)
	assert.Equal(t, slog.LevelDebug, got.LogLevel)
	assert.Equal(t, time.Second, got.ShutdownTimeout.Duration)
	assert.Equal(t, settings.Origins{"https://a.example.com", "http://localhost:4200"}, got.AllowedOrigins)
	assert.Equal(t, settings.URL("https://login.example.com/staff"), got.Login)
	assert.Equal(t, settings.List{"a", "b"}, got.Names)
}

func TestParseNamesTheWrongVariable(t *testing.T) {
	for name, values := range map[string][]string{
		"DATABASE_URL":         {"", " "},
		"LISTEN_ADDR":          {"8080", ":http", ":99999"},
		"LOG_LEVEL":            {"loud"},
		"SHUTDOWN_TIMEOUT":     {"30", "999ms", "-5s"},
		"CORS_ALLOWED_ORIGINS": {"*", "example.com", "https://example.com/app", "https://*.example.com"},
		"LOGIN_URL":            {"javascript:alert(1)", "https://me:hunter2@example.com", "://me:hunter2@x"},
	} {
		for _, value := range values {
			environment := map[string]string{"DATABASE_URL": "postgres://db"}
			environment[name] = value
			_, err := settings.Parse[example](environment)
			require.ErrorContains(t, err, name, "%s=%q", name, value)
			assert.Contains(t, err.Error(), "it takes")
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestUsageListsEmbeddedVariables(t *testing.T) {
	usage := settings.Usage[example]()
	assert.Regexp(t, `DATABASE_URL .*\(required\)`, usage)
	assert.Regexp(t, `LISTEN_ADDR .*\(default :8080\)`, usage)
	assert.Contains(t, usage, "NAMES")
}

func TestSecretNeverPrints(t *testing.T) {
	database := settings.Database{DatabaseURL: "hunter2"}
	var logged bytes.Buffer
	slog.New(slog.NewJSONHandler(&logged, nil)).Info("start", "url", database.DatabaseURL)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v %s", database, database, database, &logged), "hunter2")
}

func TestQuotesAreRefusedByNameExceptInASecret(t *testing.T) {
	for _, value := range []string{`"a"`, "'a'", "`a`", "“a”", `"a`} {
		_, err := settings.Parse[example](map[string]string{"DATABASE_URL": value, "NAMES": value, "LOG_LEVEL": value})
		assert.Regexp(t, "^LOG_LEVEL: the value is in quotes.*\nNAMES: the value is in quotes.*$", err)
	}
}
