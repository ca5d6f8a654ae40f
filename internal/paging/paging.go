// Package paging cuts lists into pages. A token holds all that is needed to go on, so any replica can take it.
package paging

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
	DefaultSize = 100
	MaxSize     = 500
)

// Page asks for a part of a list. The zero value is the first page.
type Page struct {
	Size  int32
	Token string
}

func (p Page) size() int {
	if p.Size <= 0 {
		return DefaultSize
	}
	return int(min(p.Size, MaxSize))
}

// Position is where a page stands in its list.
type Position struct {
	// Before counts the rows of the earlier pages.
	Before int
	// These are tokens. Next is empty on the last page. Previous is empty if there is none, and may be for the first page.
	Previous, Next string
}

// ErrToken is meant for the caller.
var ErrToken = errors.New("it is damaged, or its list has changed or is another one; start again from the first page")

// tokens reads and writes those of one query. Each is a checksum and a payload. The checksum covers the query too.
// It catches mistakes and is no signature: a made-up token only moves its maker about in a list that they may read anyway.
type tokens struct{ query []byte }

const checksumBytes = 8

func tokensOf[Q any](query Q) (tokens, error) {
	encoded, err := json.Marshal(query)
	return tokens{fmt.Appendf(encoded, "%T", query)}, err
}

func (t tokens) checksum(payload []byte) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", t.query, payload))
	return sum[:checksumBytes]
}

func (t tokens) write(payload []byte) string {
	return base64.RawURLEncoding.EncodeToString(append(t.checksum(payload), payload...))
}

func (t tokens) read(token string) (payload []byte, _ error) {
	raw, err := base64.RawURLEncoding.Strict().DecodeString(token)
	if err != nil || len(raw) <= checksumBytes || !bytes.Equal(raw[:checksumBytes], t.checksum(raw[checksumBytes:])) {
		return nil, ErrToken
	}
	return raw[checksumBytes:], nil
}
