package public

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// visitors each keep one connection, and send the next request when the last is answered.
const visitors = 16

// side is one of the two servers, with what it has served so far.
type side struct {
	client *http.Client
	url    string
	body   []byte

	// perSecond has the answers of each turn.
	perSecond []float64
}

func (s *side) takeTurn(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	var answers atomic.Int64
	start := time.Now()
	for range visitors {
		group.Go(func() error {
			var body bytes.Buffer
			for time.Since(start) < turnLength {
				if err := s.fetch(ctx, &body); err != nil {
					return err
				}
				if !bytes.Equal(body.Bytes(), s.body) {
					return fmt.Errorf("%s sent other bytes than the first answer", s.url)
				}
				answers.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	s.perSecond = append(s.perSecond, float64(answers.Load())/time.Since(start).Seconds())
	return err
}

func (s *side) sample(ctx context.Context) ([]byte, error) {
	var body bytes.Buffer
	err := s.fetch(ctx, &body)
	return body.Bytes(), err
}

func (s *side) fetch(ctx context.Context, body *bytes.Buffer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url, nil)
	if err != nil {
		return err
	}
	// Asking by hand keeps the transport from unpacking, which would cost more than serving does.
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", s.url, response.Status)
	}
	body.Reset()
	_, err = body.ReadFrom(response.Body)
	return err
}
