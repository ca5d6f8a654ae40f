package store

import (
	"errors"

	"github.com/fleetview-dev/fleetview/internal/paging"
)

func newPager[K, Q any](query Q, page paging.Page) (paging.Pager[K], error) {
	p, err := paging.New[K](query, page)
	if errors.Is(err, paging.ErrToken) {
		err = Invalid("page_token", err)
	}
	return p, err
}

func itself[T any](value T) T { return value }
