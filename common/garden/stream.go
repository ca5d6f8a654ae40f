package garden

import (
	"context"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// stream opens a watch. Each Shoot changes every minute, and client-go's own decoder would take most of our CPU for that.
func (c *Client) stream(ctx context.Context, of kind, namespace string, options metav1.ListOptions) (watch.Interface, error) {
	body, err := c.request(of, namespace, options).Stream(ctx)
	if err != nil {
		return nil, c.failed("watch", of, namespace, err)
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(eventDecoder{kind: of, body: body, events: jsontext.NewDecoder(body, asKubernetes)}, reporter), nil
}

type eventDecoder struct {
	kind   kind
	body   io.Closer
	events *jsontext.Decoder
}

func (d eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object jsontext.Value  `json:"object"`
	}
	if err := json.UnmarshalDecode(d.events, &event); err != nil {
		return "", nil, err
	}
	object := d.kind.newObject()
	if event.Type == watch.Error {
		object = &metav1.Status{}
	}
	return event.Type, object, decodeObject(event.Object, object)
}

// decodeObject saves one scan of a type that decodes itself.
func decodeObject(data []byte, object runtime.Object) error {
	if own, ok := object.(json.Unmarshaler); ok {
		return own.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, object, asKubernetes)
}

func (d eventDecoder) Close() { _ = d.body.Close() }
