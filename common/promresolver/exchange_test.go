package promresolver

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// halfAnswer sends so many bytes. When the request is given up, it ends its body properly, as a server may.
type halfAnswer int

func (size halfAnswer) RoundTrip(request *http.Request) (*http.Response, error) {
	rest, end := io.Pipe()
	context.AfterFunc(request.Context(), func() { _ = end.Close() })
	body := io.MultiReader(strings.NewReader(strings.Repeat(" ", int(size))), rest)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body)}, nil
}

func TestABodyThatEndsBecauseWeGaveUpIsNoAnswer(t *testing.T) {
	for size, cause := range map[halfAnswer]error{100: context.DeadlineExceeded, 1 << 20: errStalled} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			a := &allowance{budget: newAnswerBudget(1), limit: MaxResponseBytes}
			defer a.close()
			request, err := http.NewRequestWithContext(withAllowance(ctx, a), http.MethodGet, "https://shoot.example", nil)
			require.NoError(t, err)

			_, _, err = exchange(size, request, withoutHeaders) //nolint:bodyclose // exchange closes it
			assert.Equal(t, KindTimeout, KindOf(err))
			assert.ErrorIs(t, err, cause)
		})
	}
}
