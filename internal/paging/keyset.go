package paging

import (
	"encoding/json"
	"slices"
)

// Keyset pages through an order that holds still. Each page begins after the sort key K of the last row that was sent.
type Keyset[K any] struct {
	// After is nil if the rows must be read from the start of the list.
	After *K

	tokens
	size, before int
}

// cursor is a token's payload. Without a key it leads back, to the page that has so many rows before it.
type cursor[K any] struct {
	After  *K  `json:"k,omitempty"`
	Before int `json:"n"`
}

const maxBefore = 1 << 30

// NewKeyset fails with ErrToken if the page's token is not one of this query.
func NewKeyset[K, Q any](query Q, page Page) (p Keyset[K], err error) {
	p.tokens, err = tokensOf(query)
	if err != nil {
		return p, err
	}
	p.size = page.size()
	if page.Token == "" {
		return p, nil
	}
	var at cursor[K]
	payload, err := p.read(page.Token)
	if err != nil || json.Unmarshal(payload, &at) != nil || at.Before < 0 || at.Before > maxBefore {
		return p, ErrToken
	}
	p.After = at.After
	p.before = at.Before
	return p, nil
}

func (p Keyset[K]) skipped() int {
	if p.After != nil {
		return 0
	}
	return p.before
}

// Limit is how many rows Cut needs. The last only shows that another page follows.
func (p Keyset[K]) Limit() *int32 { return new(int32(p.skipped() + p.size + 1)) }

// Cut takes the rows after the key, and returns those of this page.
func Cut[K, R any](p Keyset[K], rows []R, keyOf func(R) K) (_ []R, at Position, err error) {
	token := func(to cursor[K]) string {
		var payload []byte
		payload, err = json.Marshal(to)
		return p.write(payload)
	}
	at.Before = p.before
	rows = rows[min(p.skipped(), len(rows)):]
	if p.before > p.size {
		at.Previous = token(cursor[K]{Before: p.before - p.size})
	}
	if len(rows) > p.size {
		rows = rows[:p.size]
		at.Next = token(cursor[K]{After: new(keyOf(rows[p.size-1])), Before: p.before + p.size})
	}
	return rows, at, err
}

// CutSorted is Cut for a whole list that is in memory.
func CutSorted[K interface{ Compare(K) int }, R any](p Keyset[K], rows []R, keyOf func(R) K) ([]R, Position, error) {
	if p.After != nil {
		first, found := slices.BinarySearchFunc(rows, *p.After, func(row R, key K) int { return keyOf(row).Compare(key) })
		if found {
			first++
		}
		rows = rows[first:]
	}
	return Cut(p, rows, keyOf)
}
