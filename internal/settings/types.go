package settings

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time of at least one second.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < time.Second {
		return fmt.Errorf("%q is not a duration of at least 1s", text)
	}
	d.Duration = parsed
	return nil
}

// List is a comma-separated list. Spaces around items and empty items are dropped.
type List []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *List) UnmarshalText(text []byte) error {
	*l = nil
	for item := range strings.SplitSeq(string(text), ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			*l = append(*l, item)
		}
	}
	return nil
}

// Secret is a value that prints as a placeholder. Convert it to a string to use it.
type Secret string

const redacted = "[redacted]"

// String implements fmt.Stringer.
func (Secret) String() string { return redacted }

// GoString implements fmt.GoStringer.
func (Secret) GoString() string { return redacted }

// LogValue implements slog.LogValuer.
func (Secret) LogValue() slog.Value { return slog.StringValue(redacted) }

// Address is a host and port to listen on.
type Address string

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(text []byte) error {
	_, port, err := net.SplitHostPort(string(text))
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not of the form host:port or :port", text)
	}
	*a = Address(text)
	return nil
}

// URL is an absolute http or https URL, without its trailing slash.
type URL string

// UnmarshalText implements encoding.TextUnmarshaler. Its errors leave the
// value out, because a mistyped URL may hold a password.
func (u *URL) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(string(text))
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New("not an http or https URL")
	}
	if parsed.User != nil {
		return errors.New("the URL must not hold a user name or password")
	}
	if parsed.RawQuery != "" {
		*u = URL(text) // a slash at the end of a query is data
		return nil
	}
	*u = URL(strings.TrimRight(string(text), "/"))
	return nil
}

// Origins is a comma-separated list of web origins, in the form that browsers send.
type Origins []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *Origins) UnmarshalText(text []byte) error {
	var items List
	if err := items.UnmarshalText(text); err != nil {
		return err
	}
	*o = nil
	for i, item := range items {
		var origin URL
		if err := origin.UnmarshalText([]byte(item)); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
		if _, rest, _ := strings.Cut(string(origin), "://"); strings.ContainsAny(rest, "/?#*") {
			return fmt.Errorf("item %d: an origin has no path and no wildcard", i+1)
		}
		*o = append(*o, strings.ToLower(string(origin)))
	}
	return nil
}
