// Package settings reads a process's configuration from environment variables.
//
// A deployable declares a struct whose fields carry an `env` tag, an optional
// `envDefault`, and a `help` tag that says what the variable takes. The same
// tags produce the error messages and the --help text, so the two cannot drift.
package settings

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/caarlos0/env/v11"
)

// Load fills a T from the process's environment.
func Load[T any]() (T, error) {
	return Parse[T](env.ToMap(os.Environ()))
}

// Parse fills a T from the given variables. Spaces around a value are dropped
// and a blank value counts as unset. The error names every wrong variable.
// If T has a method Validate() error, it runs last, for rules that span variables.
func Parse[T any](environment map[string]string) (T, error) {
	trimmed := make(map[string]string, len(environment))
	for name, value := range environment {
		value = strings.TrimSpace(value)
		if value != "" {
			trimmed[name] = value
		}
	}

	variables := variablesOf(reflect.TypeFor[T]())
	if err := refuseQuotes(trimmed, variables); err != nil {
		return *new(T), err
	}
	parsed, err := env.ParseAsWithOptions[T](env.Options{Environment: trimmed})
	if err != nil {
		return parsed, explain(err, variables)
	}
	if checked, ok := any(parsed).(interface{ Validate() error }); ok {
		return parsed, checked.Validate()
	}
	return parsed, nil
}

// ErrQuoted is the error for a value that is Quoted.
var ErrQuoted = errors.New("the value is in quotes, which an env file or a Secret keeps as part of it: remove the quotes")

// Quoted reports whether a value starts with a quotation mark of any kind.
func Quoted(value string) bool {
	first, _ := utf8.DecodeRuneInString(value)
	return unicode.Is(unicode.Quotation_Mark, first) || first == '`'
}

// refuseQuotes spares secrets, which may be any text.
func refuseQuotes(environment map[string]string, variables []variable) error {
	var errs []error
	for _, v := range variables {
		if !v.secret && Quoted(environment[v.name]) {
			errs = append(errs, fmt.Errorf("%s: %w", v.name, ErrQuoted))
		}
	}
	return errors.Join(errs...)
}

// Usage lists T's variables with their defaults, for --help.
func Usage[T any]() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, v := range variablesOf(reflect.TypeFor[T]()) {
		note := ""
		if v.required {
			note = " (required)"
		} else if v.fallback != "" {
			note = " (default " + v.fallback + ")"
		}
		_, _ = fmt.Fprintf(table, "  %s\t%s%s\n", v.name, v.help, note)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return text.String()
}

type variable struct {
	field, name, fallback, help string
	required, secret            bool
}

func variablesOf(structure reflect.Type) []variable {
	var variables []variable
	for field := range structure.Fields() {
		tag, tagged := field.Tag.Lookup("env")
		if !tagged {
			if field.Type.Kind() == reflect.Struct {
				variables = append(variables, variablesOf(field.Type)...)
			}
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		variables = append(variables, variable{
			field:    field.Name,
			name:     name,
			fallback: field.Tag.Get("envDefault"),
			help:     field.Tag.Get("help"),
			required: strings.Contains(options, "required"),
			secret:   field.Type == reflect.TypeFor[Secret](),
		})
	}
	return variables
}

// explain rewrites the library's errors, which name Go fields, to name variables.
func explain(err error, variables []variable) error {
	aggregate, ok := errors.AsType[env.AggregateError](err)
	if !ok {
		return err
	}
	explained := make([]error, 0, len(aggregate.Errors))
	for _, cause := range aggregate.Errors {
		explained = append(explained, explainOne(cause, variables))
	}
	return errors.Join(explained...)
}

func explainOne(cause error, variables []variable) error {
	unset, isUnset := errors.AsType[env.VarIsNotSetError](cause)
	invalid, isInvalid := errors.AsType[env.ParseError](cause)
	for _, v := range variables {
		if isUnset && unset.Key == v.name {
			return fmt.Errorf("%s is not set; it takes %s", v.name, v.help)
		}
		if isInvalid && invalid.Name == v.field {
			return fmt.Errorf("%s: %w; it takes %s", v.name, invalid.Err, v.help)
		}
	}
	return cause
}
