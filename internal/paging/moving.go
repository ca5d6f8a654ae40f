package paging

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
)

// Moving pages through an order that changes meanwhile, such as one by pods. A key cannot mark a place in that, so
// the token lists the rows that were sent, and the next page is the top of all others. No row is lost or sent twice.
//
// Each row needs a small number that stays its own. A token then grows by about a byte with each row, up to one bit for each in the list.
type Moving struct {
	tokens
	size int
	sent map[int32]bool
	// back asks for the last of the rows that were sent.
	back bool
}

// NewMoving fails with ErrToken if the page's token is not one of this query.
func NewMoving[Q any](query Q, page Page) (m Moving, err error) {
	m.tokens, err = tokensOf(query)
	if err != nil {
		return m, err
	}
	m.size = page.size()
	m.sent = map[int32]bool{}
	if page.Token == "" {
		return m, nil
	}
	payload, err := m.read(page.Token)
	if err != nil {
		return m, err
	}
	m.back = payload[0] == backwards
	// The limit keeps a made-up token from unpacking into more than any fleet.
	gaps := bufio.NewReader(io.LimitReader(flate.NewReader(bytes.NewReader(payload[1:])), 1<<20))
	for number := int32(0); ; m.sent[number] = true {
		gap, err := binary.ReadUvarint(gaps)
		if errors.Is(err, io.EOF) {
			return m, nil
		}
		if err != nil {
			return m, ErrToken
		}
		number += int32(gap)
	}
}

// The first byte of a payload. The gaps between the numbers follow, compressed.
const (
	forwards  = 'f'
	backwards = 'b'
)

func (m Moving) token(direction byte) string {
	var gaps []byte
	var last int32
	for _, number := range slices.Sorted(maps.Keys(m.sent)) {
		gaps = binary.AppendUvarint(gaps, uint64(number-last))
		last = number
	}
	// Neither the level nor the buffer can cause an error.
	payload := bytes.NewBuffer([]byte{direction})
	packer, _ := flate.NewWriter(payload, flate.HuffmanOnly)
	_, _ = packer.Write(gaps)
	_ = packer.Close()
	return m.write(payload.Bytes())
}

// Limit is how many rows from the top of the list CutMoving needs, or nil for all.
func (m Moving) Limit() *int32 {
	if m.back {
		return nil
	}
	return new(int32(len(m.sent) + m.size + 1))
}

// CutMoving takes the list in its present order, and returns the rows of this page.
func CutMoving[R any](m Moving, rows []R, numberOf func(R) int32) (page []R, at Position) {
	var sent, others []R
	for _, row := range rows {
		if m.sent[numberOf(row)] {
			sent = append(sent, row)
		} else {
			others = append(others, row)
		}
	}
	m.sent = maps.Clone(m.sent)
	if m.back {
		page = sent[max(0, len(sent)-m.size):]
		for _, row := range page {
			delete(m.sent, numberOf(row))
		}
	} else {
		page = others[:min(m.size, len(others))]
		others = others[min(m.size, len(others)):]
	}

	at.Before = len(m.sent)
	// The first page is read back too, because the top of the list may have changed.
	if at.Before > 0 {
		at.Previous = m.token(backwards)
	}
	if len(others) > 0 {
		for _, row := range page {
			m.sent[numberOf(row)] = true
		}
		at.Next = m.token(forwards)
	}
	return page, at
}
