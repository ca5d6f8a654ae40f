// Package encodeonce encodes and compresses a message once, however many callers it is sent to.
package encodeonce

import (
	"bytes"
	"compress/gzip"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"
)

// Encoder is one encoding that remembers its latest message. It tells messages
// apart by their address, so a message must not change once it has been encoded.
type Encoder[M proto.Message] struct {
	encode func(M) ([]byte, error)
	mutex  sync.Mutex // held while encoding, so that a crowd waits for one result
	latest atomic.Pointer[Encoded]
}

// Encoded is a message's bytes. They are shared, and must not be changed.
type Encoded struct {
	Plain []byte
	// Gzipped compresses Plain on its first call.
	Gzipped func() []byte

	message proto.Message
}

// New returns an Encoder that calls encode once for each new message.
func New[M proto.Message](encode func(M) ([]byte, error)) *Encoder[M] {
	return &Encoder[M]{encode: encode}
}

// Encode returns the message's bytes.
func (e *Encoder[M]) Encode(message M) (*Encoded, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if latest := e.latest.Load(); latest != nil && latest.message == proto.Message(message) {
		return latest, nil
	}
	plain, err := e.encode(message)
	if err != nil {
		return nil, err
	}
	encoded := &Encoded{Plain: plain, Gzipped: sync.OnceValue(func() []byte { return compress(plain) }), message: message}
	e.latest.Store(encoded)
	return encoded, nil
}

func compress(plain []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(plain) // a bytes.Buffer cannot fail
	_ = writer.Close()
	return packed.Bytes()
}
