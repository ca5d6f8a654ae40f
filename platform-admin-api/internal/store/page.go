package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
)

// The size of a page when none is asked for, and the largest.
const (
	DefaultPageSize = 100
	MaxPageSize     = 500
)

// Page asks for a part of a list. The zero value is the first page.
type Page struct {
	Size  int32
	Token string
}

func (p Page) size() int32 {
	if p.Size <= 0 {
		return DefaultPageSize
	}
	return min(p.Size, MaxPageSize)
}

// A token is a checksum followed by the sort key of the last row that was sent.
// The checksum covers the query too. It catches mistakes and is no signature:
// a made-up key only moves its maker about in a list that they may read anyway.
const checksumBytes = 8

func checksum(query, key []byte) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", query, key))
	return sum[:checksumBytes]
}

// pager reads and writes the tokens of one query, whose sort key is K.
type pager[K any] struct {
	query []byte
	size  int32
	// after is nil on the first page.
	after *K
}

func newPager[K, Q any](query Q, page Page) (pager[K], error) {
	encoded, err := json.Marshal(query)
	p := pager[K]{query: fmt.Appendf(encoded, "%T", query), size: page.size()}
	if err != nil || page.Token == "" {
		return p, err
	}
	raw, err := base64.RawURLEncoding.Strict().DecodeString(page.Token)
	if err != nil || len(raw) < checksumBytes || !bytes.Equal(raw[:checksumBytes], checksum(p.query, raw[checksumBytes:])) ||
		json.Unmarshal(raw[checksumBytes:], &p.after) != nil {
		return p, Invalid("page_token", errors.New("it is damaged or belongs to another query; start again from the first page"))
	}
	return p, nil
}

// limit is one more than a page, to learn whether another follows.
func (p pager[K]) limit() *int32 { return new(p.size + 1) }

// cut returns the rows of this page, and the token of the next if there is one.
func cut[K, R any](p pager[K], rows []R, keyOf func(R) K) ([]R, string, error) {
	if len(rows) <= int(p.size) {
		return rows, "", nil
	}
	key, err := json.Marshal(keyOf(rows[p.size-1]))
	return rows[:p.size], base64.RawURLEncoding.EncodeToString(append(checksum(p.query, key), key...)), err
}

func itself[T any](value T) T { return value }
