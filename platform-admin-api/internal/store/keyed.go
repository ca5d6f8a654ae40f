package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// keyedList is a list whose order holds still, so that a page can begin after a row's key.
// That key is the texts of the column that the list is sorted by, and then the values of its default order.
type keyedList struct {
	from       string
	conditions []string
	params     search.Params
	// byDefault has the expressions of the default order, which tell all rows apart.
	byDefault   []string
	newestFirst bool
}

// where adds a condition, in which ? stands for the value.
func (l *keyedList) where(condition string, value any) {
	l.conditions = append(l.conditions, strings.Replace(condition, "?", l.params.Add(value), 1))
}

// rows returns the clauses FROM and WHERE.
func (l *keyedList) rows() string {
	return "FROM " + l.from + " WHERE " + cmp.Or(strings.Join(l.conditions, " AND "), "true")
}

// key is a struct with a field for the texts, and then one for each value of the default order.
type key interface {
	parts() (texts []string, byDefault []any)
}

// readKeys returns those after a key, or with nil from the start. A nil limit returns all.
func readKeys[K key, Row any](ctx context.Context, r *Reader, l keyedList, of columns.List[Row], by Sorting, after *K, limit *int32) ([]K, error) {
	sort, err := sortOf(of, by)
	if err != nil {
		return nil, err
	}
	var values []string
	if sort.Last != "" {
		values = append(values, fmt.Sprintf("((%s) <> %t)::text", sort.Last, by.Reverse))
	}
	for _, value := range sort.SQL {
		values = append(values, "coalesce("+value+", '')")
	}
	texts := "ARRAY[" + strings.Join(values, ", ") + "]::text[]"
	textsWay := wayOf(by.Reverse)
	defaultWay := wayOf(l.newestFirst != by.Reverse)
	byDefault := strings.Join(l.byDefault, ", ")

	if after != nil {
		lastTexts, lastValues := (*after).parts()
		placeholders := make([]string, len(lastValues))
		for i, value := range lastValues {
			placeholders[i] = l.params.Add(value)
		}
		later := "(" + byDefault + ")" + defaultWay.later + "(" + strings.Join(placeholders, ", ") + ")"
		if !sort.Default {
			last := l.params.Add(lastTexts)
			later = "(" + texts + textsWay.later + last + " OR " + texts + " = " + last + " AND " + later + ")"
		}
		l.conditions = append(l.conditions, later)
	}
	order := strings.Join(l.byDefault, defaultWay.order+", ") + defaultWay.order
	if !sort.Default {
		order = "1" + textsWay.order + ", " + order
	}
	statement := fmt.Sprintf("SELECT %s, %s %s ORDER BY %s LIMIT %s", texts, byDefault, l.rows(), order, l.params.Add(limit))
	keys, err := pgx.CollectRows(r.Query(ctx, statement, l.params), pgx.RowToStructByPos[K])
	if err != nil {
		return nil, fmt.Errorf("find the rows of a page: %w", err)
	}
	return keys, nil
}

// way is a direction in SQL.
type way struct{ order, later string }

func wayOf(descending bool) way {
	if descending {
		return way{order: " DESC", later: " < "}
	}
	return way{later: " > "}
}

// pageOfKeys takes a query that holds all that a token must not outlast.
func pageOfKeys[K key, Row, Q any](
	ctx context.Context, r *Reader, l keyedList, of columns.List[Row], by Sorting, query Q, page paging.Page,
) ([]K, paging.Position, error) {
	p, err := newKeyset[K](query, page)
	if err != nil {
		return nil, paging.Position{}, err
	}
	keys, err := readKeys(ctx, r, l, of, by, p.After, p.Limit())
	if err != nil {
		return nil, paging.Position{}, err
	}
	return paging.Cut(p, keys, func(k K) K { return k })
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
