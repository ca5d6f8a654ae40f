package encodeonce

import (
	"bytes"
	"compress/gzip"
	"io"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func TestACrowdCostsOneEncodingPerMessage(t *testing.T) {
	encodings := 0
	encoder := New(func(message *wrapperspb.StringValue) ([]byte, error) {
		encodings++
		return []byte(message.GetValue()), nil
	})
	for _, text := range []string{"first", "second"} {
		message := wrapperspb.String(text)
		var crowd sync.WaitGroup
		for range 100 {
			crowd.Go(func() {
				if encoded, err := encoder.Encode(message); assert.NoError(t, err) {
					assert.Equal(t, text, string(encoded.Plain))
				}
			})
		}
		crowd.Wait()
	}
	assert.Equal(t, 2, encodings)
}

func TestTheCompressorReusesWhatItKnowsAndPacksAnythingElse(t *testing.T) {
	encoder := New(proto.Marshal)
	known, err := encoder.Encode(wrapperspb.String("known"))
	require.NoError(t, err)
	c := &compressor{encoders: []*Encoder[proto.Message]{New(proto.Marshal), encoder}}

	for _, plain := range [][]byte{known.Plain, []byte("an error's text"), known.Plain[:3]} {
		var sink bytes.Buffer
		c.Reset(&sink)
		_, err := c.Write(plain)
		require.NoError(t, err)
		assert.Equal(t, bytes.Equal(plain, known.Plain), &c.packed()[0] == &known.Gzipped()[0])
		require.NoError(t, c.Close())

		reader, err := gzip.NewReader(&sink)
		require.NoError(t, err)
		unpacked, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.Equal(t, plain, unpacked)
	}
}

func TestConnectCannotOverwriteTheSharedBytes(t *testing.T) {
	c, message := codec{encoder: New(proto.Marshal)}, wrapperspb.String("shared")
	first, err := c.Marshal(message)
	require.NoError(t, err)
	want := bytes.Clone(first)
	clear(first)
	second, err := c.Marshal(message)
	require.NoError(t, err)
	assert.Equal(t, want, second)
}
