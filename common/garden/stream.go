package garden

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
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
	err := json.UnmarshalDecode(d.events, &event)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		// Only for this very value does client-go resume a cut watch. After any other error it lists everything again.
		return "", nil, io.ErrUnexpectedEOF
	}
	if err != nil {
		return "", nil, err
	}
	switch event.Type {
	case watch.Error:
		status := &metav1.Status{}
		return event.Type, status, decodeObject(event.Object, status)
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		object, err := d.decodeVersioned(event.Object)
		return event.Type, object, err
	default:
		return "", nil, fmt.Errorf("an event has the unknown type %.100q", event.Type)
	}
}

// decodeVersioned refuses an object without a version, from which the watch could not resume.
func (d eventDecoder) decodeVersioned(data []byte) (runtime.Object, error) {
	object := d.kind.newObject()
	if err := decodeObject(data, object); err != nil {
		return nil, err
	}
	version, err := meta.NewAccessor().ResourceVersion(object)
	if version == "" {
		return nil, errors.Join(errors.New("an event's object has no resource version"), err)
	}
	return object, nil
}

// decodeObject saves one scan of a type that decodes itself.
func decodeObject(data []byte, object runtime.Object) error {
	if own, ok := object.(json.Unmarshaler); ok {
		return own.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, object, asKubernetes)
}

func (d eventDecoder) Close() { _ = d.body.Close() }
