package store

import (
	"errors"

	"github.com/fleetview-dev/fleetview/internal/paging"
)

func newKeyset[K, Q any](query Q, page paging.Page) (paging.Keyset[K], error) {
	p, err := paging.NewKeyset[K](query, page)
	return p, invalidToken(err)
}

func invalidToken(err error) error {
	if errors.Is(err, paging.ErrToken) {
		return Invalid("page_token", err)
	}
	return err
}

// cut returns a page of the keys that list reads. Only the order of names holds still, and only for that is list given a key to begin after.
func cut[K interface{ number() int32 }, Q any](query Q, moving bool, page paging.Page, list func(after *K, limit *int32) ([]K, error)) (_ []K, at paging.Position, _ error) {
	if moving {
		m, err := paging.NewMoving(query, page)
		if err != nil {
			return nil, at, invalidToken(err)
		}
		keys, err := list(nil, m.Limit())
		keys, at = paging.CutMoving(m, keys, K.number)
		return keys, at, err
	}
	p, err := newKeyset[K](query, page)
	if err != nil {
		return nil, at, err
	}
	keys, err := list(p.After, p.Limit())
	if err != nil {
		return nil, at, err
	}
	return paging.Cut(p, keys, func(key K) K { return key })
}

// PageOf returns a page of a list that is in memory, and whose order may move. The rows' numbers
// must be the same on each page, so query must change if they do.
func PageOf[Row, Q any](rows []Row, numberOf func(Row) int32, query Q, page paging.Page) ([]Row, paging.Position, error) {
	m, err := paging.NewMoving(query, page)
	if err != nil {
		return nil, paging.Position{}, invalidToken(err)
	}
	rows, at := paging.CutMoving(m, rows, numberOf)
	return rows, at, nil
}
