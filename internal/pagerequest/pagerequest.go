// Package pagerequest holds what the staff and public pages both ask of a request: whether its parameters are right, and who sent it.
package pagerequest

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Parameters are those that a page or a file takes.
type Parameters struct {
	Names []string
	// MayBeEmpty are those of the Names that may come without a value, as a form's fields do.
	MayBeEmpty []string
}

// Check refuses all that would otherwise be ignored, because a list would then hold more than was asked for.
// Its error is meant for the caller.
func (p Parameters) Check(rawQuery string) error {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return fmt.Errorf("the part after the question mark cannot be read: %w; write %%25 for a %% and %%3B for a semicolon", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch {
		case len(p.Names) == 0:
			return fmt.Errorf("there is no parameter %.40q here; this address takes none", name)
		case !slices.Contains(p.Names, name):
			return fmt.Errorf("there is no parameter %.40q here; this address takes %s", name, strings.Join(p.Names, ", "))
		case len(values[name]) > 1:
			return fmt.Errorf("the parameter %s is given %d times; give it once", name, len(values[name]))
		case strings.TrimSpace(values.Get(name)) == "" && !slices.Contains(p.MayBeEmpty, name):
			return fmt.Errorf("the parameter %s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// FromBrowser reports whether a person will see the answer. A browser asks for HTML by name, also when it follows a link to a file.
func FromBrowser(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "text/html")
}

// PlainError answers a script, in one line.
func PlainError(w http.ResponseWriter, status int, message string) {
	http.Error(w, strings.Join(strings.Fields(message), " "), status)
}
