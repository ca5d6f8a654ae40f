// Package paging cuts lists into pages, each of which begins after the sort key of the last row that was sent.
package paging

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// The size of a page when none is asked for, and the largest.
const (
	DefaultSize = 100
	MaxSize     = 500
)

// Page asks for a part of a list. The zero value is the first page.
type Page struct {
	Size  int32
	Token string
}

func (p Page) size() int32 {
	if p.Size <= 0 {
		return DefaultSize
	}
	return min(p.Size, MaxSize)
}

// A token is a checksum followed by the sort key of the last row that was sent.
// The checksum covers the query too. It catches mistakes and is no signature:
// a made-up key only moves its maker about in a list that they may read anyway.
const checksumBytes = 8

func checksum(query, key []byte) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", query, key))
	return sum[:checksumBytes]
}

// ErrToken is meant for the caller.
var ErrToken = errors.New("it is damaged or belongs to another query; start again from the first page")

// Pager reads and writes the tokens of one query, whose sort key is K.
type Pager[K any] struct {
	// After is nil on the first page.
	After *K

	query []byte
	size  int32
}

// New fails with ErrToken if the page's token is not one of this query.
func New[K, Q any](query Q, page Page) (Pager[K], error) {
	encoded, err := json.Marshal(query)
	p := Pager[K]{query: fmt.Appendf(encoded, "%T", query), size: page.size()}
	if err != nil || page.Token == "" {
		return p, err
	}
	raw, err := base64.RawURLEncoding.Strict().DecodeString(page.Token)
	if err != nil || len(raw) < checksumBytes || !bytes.Equal(raw[:checksumBytes], checksum(p.query, raw[checksumBytes:])) ||
		json.Unmarshal(raw[checksumBytes:], &p.After) != nil {
		return p, ErrToken
	}
	return p, nil
}

// Limit is one more than a page, to learn whether another follows.
func (p Pager[K]) Limit() *int32 { return new(p.size + 1) }

// Cut takes the rows after the pager's key. It returns those of this page, and the token of the next if there is one.
func Cut[K, R any](p Pager[K], rows []R, keyOf func(R) K) ([]R, string, error) {
	if len(rows) <= int(p.size) {
		return rows, "", nil
	}
	key, err := json.Marshal(keyOf(rows[p.size-1]))
	return rows[:p.size], base64.RawURLEncoding.EncodeToString(append(checksum(p.query, key), key...)), err
}

// CutSorted is Cut for a whole list that is in memory.
func CutSorted[K interface{ Compare(K) int }, R any](p Pager[K], rows []R, keyOf func(R) K) ([]R, string, error) {
	if p.After != nil {
		first, found := slices.BinarySearchFunc(rows, *p.After, func(row R, key K) int { return keyOf(row).Compare(key) })
		if found {
			first++
		}
		rows = rows[first:]
	}
	return Cut(p, rows, keyOf)
}
