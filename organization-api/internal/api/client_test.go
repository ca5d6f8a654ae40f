package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/fleetview-dev/fleetview/dev/tokens"
)

// methods returns every method of organization.v1 by name, so that a new one cannot escape the access tests.
func methods() map[string]protoreflect.MethodDescriptor {
	all := map[string]protoreflect.MethodDescriptor{}
	protoregistry.GlobalFiles.RangeFilesByPackage("organization.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			for m := range file.Services().Get(s).Methods().Len() {
				method := file.Services().Get(s).Methods().Get(m)
				all[string(method.Name())] = method
			}
		}
		return true
	})
	return all
}

func headers(token, organization string) http.Header {
	return http.Header{"Authorization": {"Bearer " + token}, "Fun-Organization": {organization}}
}

// as returns the headers of a user whose token is for acme.
func (w *world) as(user uuid.UUID) http.Header {
	return headers(tokens.Tenant(secret, user, w.acme.ID), w.acme.ID.String())
}

// ids is a request that suits every method: each ignores the fields that it lacks.
func ids(cluster, project uuid.UUID) string {
	return fmt.Sprintf(`{"clusterId": %q, "projectId": %q, "stepSeconds": 86400}`, cluster, project)
}

// open calls a method with a request in JSON. A unary call looks the same as a stream of one message, over gRPC.
func (w *world) open(header http.Header, name, body string) *connect.ServerStreamForClient[dynamicpb.Message] {
	method := methods()[name]
	client := connect.NewClient[dynamicpb.Message, dynamicpb.Message](w.server.Client(),
		fmt.Sprintf("%s/%s/%s", w.server.URL, method.Parent().FullName(), name), connect.WithGRPC(),
		connect.WithResponseInitializer(func(_ connect.Spec, message any) error {
			*message.(*dynamicpb.Message) = *dynamicpb.NewMessage(method.Output())
			return nil
		}))
	request := connect.NewRequest(dynamicpb.NewMessage(method.Input()))
	require.NoError(w.t, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(body), request.Msg))
	maps.Copy(request.Header(), header)
	stream, err := client.CallServerStream(w.t.Context(), request)
	require.NoError(w.t, err)
	return stream
}

// call returns a method's answer, or its stream's first in which nothing is pending.
func (w *world) call(header http.Header, name, body string) (answer, error) {
	stream := w.open(header, name, body)
	defer stream.Close()
	return w.settled(stream)
}

func (w *world) settled(stream *connect.ServerStreamForClient[dynamicpb.Message]) (answer, error) {
	for stream.Receive() {
		if got := answerOf(w.t, stream.Msg()); !strings.Contains(got.field("unavailable")+got.field("timeSeries"), "REASON_PENDING") {
			return got, nil
		}
	}
	return nil, stream.Err()
}

// get is a call by acme's admin that must succeed.
func (w *world) get(name, body string) answer {
	w.t.Helper()
	got, err := w.call(w.as(w.admin), name, body)
	require.NoError(w.t, err, name)
	return got
}

// answer is a message's fields as JSON, so that a test sees which are unset. Numbers are rounded to nine digits.
type answer map[string]json.RawMessage

var fraction = regexp.MustCompile(`:\s*\d+\.\d+`)

func answerOf(t *testing.T, message proto.Message) answer {
	text, err := protojson.Marshal(message)
	require.NoError(t, err)
	text = fraction.ReplaceAllFunc(text, func(match []byte) []byte {
		number, _ := strconv.ParseFloat(string(bytes.TrimSpace(match[1:])), 64)
		return fmt.Appendf(nil, ":%.9g", number)
	})
	var fields answer
	require.NoError(t, json.Unmarshal(text, &fields))
	return fields
}

// field returns a field's JSON, or "" if it is unset.
func (a answer) field(name string) string { return string(a[name]) }

func (a answer) child(name string) (child answer) {
	_ = json.Unmarshal(a[name], &child) // an unset field leaves it empty
	return child
}

// rows writes some fields of each message in a list, set apart by spaces and with "-" for one that is unset.
func (a answer) rows(list string, fields ...string) []string {
	var messages []answer
	_ = json.Unmarshal(a[list], &messages) // an unset field leaves it empty
	noise := regexp.MustCompile(`["\s]|UNAVAILABLE_REASON_|MEASURE_|CLUSTER_STATUS_`)
	var rows []string
	for _, message := range messages {
		row := ""
		for _, name := range fields {
			if value := message.field(name); value == "" {
				row += " -"
			} else {
				row += " " + noise.ReplaceAllString(value, "")
			}
		}
		rows = append(rows, row[1:])
	}
	return rows
}
