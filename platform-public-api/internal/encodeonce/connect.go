package encodeonce

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// HandlerOption replaces a Connect handler's codecs and its gzip with ones that
// remember the latest response. The protocols themselves are left to Connect.
func HandlerOption() connect.HandlerOption {
	binary, json := New(proto.Marshal), New(protojson.Marshal)
	fromJSON := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal
	encoders := []*Encoder[proto.Message]{binary, json}
	return connect.WithHandlerOptions(
		connect.WithCodec(codec{"proto", binary, proto.Unmarshal}),
		connect.WithCodec(codec{"json", json, fromJSON}),
		connect.WithCodec(codec{"json; charset=utf-8", json, fromJSON}),
		connect.WithCompression("gzip",
			func() connect.Decompressor { return &gzip.Reader{} },
			func() connect.Compressor { return &compressor{encoders: encoders} }),
	)
}

type codec struct {
	name    string
	encoder *Encoder[proto.Message]
	decode  func([]byte, proto.Message) error
}

func (c codec) Name() string { return c.name }

func (c codec) Marshal(value any) ([]byte, error) { return c.MarshalAppend(nil, value) }

// MarshalAppend copies the bytes, because Connect reuses the slice that it is given.
func (c codec) MarshalAppend(buffer []byte, value any) ([]byte, error) {
	message, ok := value.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is not a protobuf message", value)
	}
	encoded, err := c.encoder.Encode(message)
	if err != nil {
		return nil, err
	}
	return append(buffer, encoded.Plain...), nil
}

func (c codec) Unmarshal(data []byte, value any) error {
	message, ok := value.(proto.Message)
	if !ok {
		return fmt.Errorf("%T is not a protobuf message", value)
	}
	return c.decode(data, message)
}

// compressor is handed only bytes, so it recognizes a remembered message by comparing them.
type compressor struct {
	encoders []*Encoder[proto.Message]
	plain    bytes.Buffer
	sink     io.Writer
}

func (c *compressor) Reset(sink io.Writer) {
	c.plain.Reset()
	c.sink = sink
}

func (c *compressor) Write(data []byte) (int, error) { return c.plain.Write(data) }

func (c *compressor) Close() error {
	_, err := c.sink.Write(c.packed())
	return err
}

func (c *compressor) packed() []byte {
	for _, encoder := range c.encoders {
		if latest := encoder.latest.Load(); latest != nil && bytes.Equal(latest.Plain, c.plain.Bytes()) {
			return latest.Gzipped()
		}
	}
	return compress(c.plain.Bytes())
}
