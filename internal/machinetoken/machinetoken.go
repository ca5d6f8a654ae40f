// Package machinetoken keeps the tokens with which programs read the staff API. The database has only their hashes.
package machinetoken

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/machinetoken/db"
)

// Prefix starts every token, so that the staff API and secret scanners know one.
const Prefix = "fleetview_"

// ErrUnknown is also the error for a token that has been revoked.
var ErrUnknown = errors.New("the token is unknown, or has been revoked")

var validName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,62}$`)

// Token is all that is known of one, apart from its secret.
type Token struct {
	Name             string
	Created, Expires time.Time
	Expired          bool
}

// Store needs the owner's rights for all but Find.
type Store struct{ queries *db.Queries }

// NewStore makes no request.
func NewStore(pool *pgxpool.Pool) Store { return Store{db.New(pool)} }

func hashOf(secret string) []byte {
	hash := sha256.Sum256([]byte(secret))
	return hash[:]
}

// Create returns the secret, which cannot be had again.
func (s Store) Create(ctx context.Context, name string, lifetime time.Duration) (string, error) {
	if !validName.MatchString(name) {
		return "", fmt.Errorf("%.80q is no name for a token: it takes up to 63 letters, digits, dots, dashes and underscores", name)
	}
	secret := Prefix + rand.Text()
	added, err := s.queries.TokenAdd(ctx, db.TokenAddParams{Name: name, Hash: hashOf(secret), Seconds: lifetime.Seconds()})
	if err != nil {
		return "", fmt.Errorf("store the token: %w", err)
	}
	if added == 0 {
		return "", fmt.Errorf("there is a token named %s: choose another name, or revoke that one first", name)
	}
	return secret, nil
}

// List has the expired ones too.
func (s Store) List(ctx context.Context) ([]Token, error) {
	rows, err := s.queries.TokenList(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the tokens: %w", err)
	}
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = Token(row)
	}
	return tokens, nil
}

// Revoke takes effect with the next request, because nobody caches a token.
func (s Store) Revoke(ctx context.Context, name string) error {
	deleted, err := s.queries.TokenDelete(ctx, name)
	if err != nil {
		return fmt.Errorf("revoke the token: %w", err)
	}
	if deleted == 0 {
		return fmt.Errorf("there is no token named %.80q", name)
	}
	return nil
}

// Find returns the token that has a secret, or ErrUnknown.
func (s Store) Find(ctx context.Context, secret string) (Token, error) {
	row, err := s.queries.TokenGetByHash(ctx, hashOf(secret))
	if errors.Is(err, pgx.ErrNoRows) {
		return Token{}, ErrUnknown
	}
	return Token(row), err
}
