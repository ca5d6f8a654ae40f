package settings

import "log/slog"

// Process holds the settings of every deployable. Embed it.
type Process struct {
	ListenAddr      Address    `env:"LISTEN_ADDR" envDefault:":8080" help:"the address to serve on, with /livez, /readyz and /version"`
	MetricsAddr     Address    `env:"METRICS_ADDR" help:"an address for /metrics, such as :9090; off when unset"`
	LogLevel        slog.Level `env:"LOG_LEVEL" envDefault:"info" help:"debug, info, warn or error"`
	ShutdownTimeout Duration   `env:"SHUTDOWN_TIMEOUT" envDefault:"30s" help:"how long running work may take to finish at shutdown, such as 30s"`
}

// ProcessSettings gives generic code access to an embedded Process.
func (p Process) ProcessSettings() Process { return p }

// Database holds the setting of every deployable that uses PostgreSQL. Embed it.
type Database struct {
	DatabaseURL Secret `env:"DATABASE_URL,required" help:"a PostgreSQL URL, such as postgres://role:password@host/database"`
}

// CORS holds the setting of every API that browsers call. Embed it.
type CORS struct {
	AllowedOrigins Origins `env:"CORS_ALLOWED_ORIGINS" help:"comma-separated origins that may call from a browser, such as https://console.example.com"`
}

// Tokens holds the setting of every API that checks Fundament's tokens. Embed it.
type Tokens struct {
	JWTSecret Secret `env:"JWT_SECRET,required" help:"the secret with which Fundament signs its tokens"`
}
