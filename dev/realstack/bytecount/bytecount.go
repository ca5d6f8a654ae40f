// Package bytecount counts the bytes of HTTP bodies. It stands apart from
// realstack so that a client under measurement links nothing else.
package bytecount

import (
	"io"
	"sync/atomic"
)

// Body adds all that is read from body to total.
func Body(body io.ReadCloser, total *atomic.Int64) io.ReadCloser { return counted{body, total} }

type counted struct {
	io.ReadCloser
	total *atomic.Int64
}

func (c counted) Read(buffer []byte) (int, error) {
	n, err := c.ReadCloser.Read(buffer)
	c.total.Add(int64(n))
	return n, err
}
