package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/machinetoken"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

func prepareToken(flags *flag.FlagSet) action {
	expires := flags.String("expires", "90d", "how long a new token lasts, such as 90d, which is the default, or 12h")
	return func(ctx context.Context, args []string) error {
		words, err := wordsAmongFlags(flags, args)
		if err != nil {
			return err
		}
		lifetime, err := settings.ParseDays(*expires)
		if err != nil {
			return usageErrorf("--expires: %w", err)
		}
		switch {
		case len(words) == 2 && words[0] == "create":
			return withTokens(ctx, func(tokens machinetoken.Store) error { return createToken(ctx, tokens, words[1], lifetime) })
		case flags.NFlag() > 0:
			return usageErrorf("--expires goes with create and a name")
		case len(words) == 2 && words[0] == "revoke":
			return withTokens(ctx, func(tokens machinetoken.Store) error { return revokeToken(ctx, tokens, words[1]) })
		case len(words) == 1 && words[0] == "list":
			return withTokens(ctx, func(tokens machinetoken.Store) error { return listTokens(ctx, tokens) })
		}
		return usageErrorf("say create NAME, list or revoke NAME")
	}
}

// wordsAmongFlags goes on where the package flag stops, which is at the first word.
func wordsAmongFlags(flags *flag.FlagSet, args []string) (words []string, _ error) {
	for len(args) > 0 {
		words = append(words, args[0])
		if err := flags.Parse(args[1:]); err != nil {
			return nil, usageError{err}
		}
		args = flags.Args()
	}
	return words, nil
}

func withTokens(ctx context.Context, use func(machinetoken.Store) error) error {
	config, err := settings.Load[settings.Database]()
	if err != nil {
		return err
	}
	return withAdmin(ctx, config, func(admin *pgxpool.Pool) error {
		return asOwnerOfAnySource(ctx, admin, func(owner *pgxpool.Pool) error { return use(machinetoken.NewStore(owner)) })
	})
}

func createToken(ctx context.Context, tokens machinetoken.Store, name string, lifetime time.Duration) error {
	secret, err := tokens.Create(ctx, name, lifetime)
	if err == nil {
		_, err = fmt.Println(secret)
	}
	return err
}

func revokeToken(ctx context.Context, tokens machinetoken.Store, name string) error {
	err := tokens.Revoke(ctx, name)
	if err == nil {
		fmt.Printf("The token %s is revoked.\n", name)
	}
	return err
}

func listTokens(ctx context.Context, tokens machinetoken.Store) error {
	all, err := tokens.List(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tCREATED\tEXPIRES")
	for _, token := range all {
		expires := token.Expires.UTC().Format(time.RFC3339)
		if token.Expired {
			expires += " (expired)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", token.Name, token.Created.UTC().Format(time.RFC3339), expires)
	}
	return table.Flush()
}
