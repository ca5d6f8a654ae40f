package catalog

import (
	"hash/maphash"
	"sync"
	"time"
)

// memo remembers the digests that the last sync worked out, by what each was worked out from. Few Shoots change
// between two syncs, and decoding all the others again would keep a core busy in a large fleet.
// It holds no pointers, which costs the garbage collector nothing. The zero value is ready, and safe for concurrent use.
type memo[Input comparable] struct {
	mutex sync.Mutex
	// A sync moves what it uses from earlier to current.
	earlier, current map[uint64]remembered
}

type remembered struct {
	digest int64
	// until is in Unix seconds, and 0 if the digest does not depend on the time.
	until int64
}

var memoSeed = maphash.MakeSeed()

// begin starts a sync, and forgets what the last one did not use.
func (m *memo[Input]) begin() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.earlier, m.current = m.current, make(map[uint64]remembered, len(m.current))
}

// confirms reports whether the input is known to lead to that digest now.
func (m *memo[Input]) confirms(input Input, digest int64, now time.Time) bool {
	key := maphash.Comparable(memoSeed, input)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	r, found := m.earlier[key]
	if !found || r.digest != digest || (r.until != 0 && now.Unix() >= r.until) {
		return false
	}
	m.current[key] = r
	return true
}

// put takes the zero time for a digest that holds for ever.
func (m *memo[Input]) put(input Input, digest int64, until time.Time) {
	r := remembered{digest: digest}
	if !until.IsZero() {
		r.until = until.Unix()
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.current[maphash.Comparable(memoSeed, input)] = r
}
