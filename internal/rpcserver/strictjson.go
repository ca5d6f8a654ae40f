package rpcserver

import (
	"fmt"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// StrictJSON refuses a JSON request that names an unknown field or enum value. Connect
// drops them, so a misspelled filter would get the whole list as if all of it matched.
func StrictJSON() connect.HandlerOption {
	return connect.WithHandlerOptions(connect.WithCodec(strictJSON("json")), connect.WithCodec(strictJSON("json; charset=utf-8")))
}

// strictJSON is a codec, and its own name.
type strictJSON string

func (c strictJSON) Name() string { return string(c) }

func (c strictJSON) Marshal(value any) ([]byte, error) { return c.MarshalAppend(nil, value) }

func (strictJSON) MarshalAppend(buffer []byte, value any) ([]byte, error) {
	message, ok := value.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is not a protobuf message", value)
	}
	return protojson.MarshalOptions{}.MarshalAppend(buffer, message)
}

func (strictJSON) Unmarshal(data []byte, value any) error {
	message, ok := value.(proto.Message)
	if !ok {
		return fmt.Errorf("%T is not a protobuf message", value)
	}
	return protojson.Unmarshal(data, message)
}
