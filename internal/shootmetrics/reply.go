package shootmetrics

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/common/model"
)

// labelNames are the labels that our queries leave. Any other is skipped, and so costs no memory.
var labelNames = [...]string{partLabel, "namespace", "node", "kind", "resource", "scrapes", poolLabel, hostnameLabel, "label_" + hostnameLabel}

type labels [len(labelNames)]string

func (l *labels) get(name string) string { return l[slices.Index(labelNames[:], name)] }

// series has one point in a vector, and points in the order of time in a matrix.
type series struct {
	labels labels
	points []model.SamplePair
}

// replyDecoder reads a store's JSON token by token, so that it can stop at the first series too many.
// Target.API would build the whole answer first, and drop isPartial.
type replyDecoder struct {
	want      model.ValueType
	maxSeries int

	json   *jsontext.Decoder
	series []*series
	// values has each label value once, since a namespace's name is in many series.
	values map[string]string
	points []model.SamplePair
}

// decodeReplies returns the series of whole answers.
func decodeReplies(bodies [][]byte, want model.ValueType, maxSeries int) ([]*series, error) {
	d := replyDecoder{want: want, maxSeries: maxSeries, values: map[string]string{}}
	for _, body := range bodies {
		d.json = jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if err := d.reply(); err != nil {
			if _, refused := errors.AsType[refusal](err); !refused {
				return nil, badResponse("the answer is not Prometheus's JSON: %.200q", err.Error())
			}
			return nil, badResponse("%w", err)
		}
	}
	return d.series, nil
}

// refusal is what is wrong with an answer that is sound JSON.
type refusal string

func (r refusal) Error() string { return "the answer " + string(r) }

func (d *replyDecoder) reply() error {
	var status, message, resultType string
	err := d.object(func(name []byte) (err error) {
		switch string(name) {
		case "status":
			status, err = d.text()
		case "error":
			message, err = d.text()
		case "warnings": // Thanos and Mimir say here that a part of the store did not answer
			err = d.array(func() error {
				warning, _ := d.text() // it is refused whatever it says
				return refusal(fmt.Sprintf("is marked partial: %.200q", warning))
			})
		case "isPartial": // and VictoriaMetrics here
			if d.json.PeekKind() == 't' {
				return refusal("is marked partial: isPartial is true, so a part of the store did not answer")
			}
			err = d.json.SkipValue()
		case "data":
			resultType, err = d.data()
		default:
			err = d.json.SkipValue()
		}
		return err
	})
	if err != nil {
		return err
	}
	switch _, err := d.json.ReadToken(); {
	case !errors.Is(err, io.EOF):
		return errors.New("something follows its end")
	case status == "error":
		return refusal(fmt.Sprintf("is an error: %.200q", message))
	case status != "success" || resultType != d.want.String():
		return refusal("is not a " + d.want.String())
	}
	return nil
}

func (d *replyDecoder) data() (resultType string, _ error) {
	err := d.object(func(name []byte) (err error) {
		switch string(name) {
		case "resultType":
			resultType, err = d.text()
		case "result":
			err = d.array(d.oneSeries)
		default:
			err = d.json.SkipValue()
		}
		return err
	})
	return resultType, err
}

const errNoNumbers = refusal("holds a series that is not of numbers")

func (d *replyDecoder) oneSeries() error {
	if len(d.series) == d.maxSeries {
		return refusal(fmt.Sprintf("has over %d series, which is all that this query can return", d.maxSeries))
	}
	s := &series{}
	d.points = d.points[:0]
	err := d.object(func(name []byte) error {
		switch {
		case string(name) == "metric":
			return d.labels(&s.labels)
		case string(name) == "value" && d.want == model.ValVector:
			return d.point()
		case string(name) == "values" && d.want == model.ValMatrix:
			return d.array(d.point)
		case string(name) == "histograms":
			return errNoNumbers
		}
		return d.json.SkipValue()
	})
	if err == nil && len(d.points) == 0 {
		return errNoNumbers
	}
	s.points = slices.Clone(d.points)
	d.series = append(d.series, s)
	return err
}

func (d *replyDecoder) labels(into *labels) error {
	return d.object(func(name []byte) error {
		i := slices.IndexFunc(labelNames[:], func(known string) bool { return known == string(name) })
		if i < 0 {
			return d.json.SkipValue()
		}
		value, err := d.text()
		if len(value) > maxNameBytes {
			return refusal(fmt.Sprintf("has a label of over %d bytes, which no name in Kubernetes has", maxNameBytes))
		}
		into[i] = d.values[value]
		if into[i] == "" {
			into[i] = value
			d.values[value] = value
		}
		return err
	})
}

// point reads a time in seconds and a quoted number.
func (d *replyDecoder) point() error {
	pair, err := d.json.ReadValue()
	if err != nil {
		return err
	}
	first, second, _ := bytes.Cut(pair[1:], []byte(","))
	_, second, _ = bytes.Cut(second, []byte(`"`))
	second, _, _ = bytes.Cut(second, []byte(`"`))
	seconds, timeErr := strconv.ParseFloat(string(bytes.TrimSpace(first)), 64)
	value, valueErr := strconv.ParseFloat(string(second), 64)
	at := model.Time(math.Round(seconds * 1000))
	switch n := len(d.points); {
	case timeErr != nil || valueErr != nil:
		return errNoNumbers
	case n > 0 && (d.want == model.ValVector || at <= d.points[n-1].Timestamp || n > MaxSteps+2):
		return refusal("has a series whose samples are too many, or out of order")
	}
	d.points = append(d.points, model.SamplePair{Timestamp: at, Value: model.SampleValue(value)})
	return nil
}

func (d *replyDecoder) text() (string, error) {
	token, err := d.json.ReadToken()
	if err == nil && token.Kind() != '"' {
		return "", fmt.Errorf("found %s in place of a string", token.Kind())
	}
	return token.String(), err
}

// object calls member with each name, which is good until it reads the value.
func (d *replyDecoder) object(member func(name []byte) error) error {
	return d.each('{', '}', func() error {
		quoted, err := d.json.ReadValue()
		if err != nil {
			return err
		}
		return member(quoted[1 : len(quoted)-1])
	})
}

func (d *replyDecoder) array(element func() error) error { return d.each('[', ']', element) }

// each takes null for empty, as encoding/json does.
func (d *replyDecoder) each(opening, closing jsontext.Kind, read func() error) error {
	switch token, err := d.json.ReadToken(); {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != opening:
		return fmt.Errorf("found %s in place of %s", token.Kind(), opening)
	}
	for d.json.PeekKind() != closing {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := d.json.ReadToken()
	return err
}
