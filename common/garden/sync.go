package garden

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/cache"
)

// SyncWaiter tells callers whether an informer has its first list, and if not, why.
type SyncWaiter struct {
	informer cache.SharedIndexInformer
	failure  atomic.Pointer[error]
}

// NewSyncWaiter takes over the error handling of an informer that has not started.
func NewSyncWaiter(informer cache.SharedIndexInformer, logger *slog.Logger) *SyncWaiter {
	w := &SyncWaiter{informer: informer}
	runtime.Must(informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, _ *cache.Reflector, err error) {
		if ctx.Err() == nil {
			w.failure.Store(&err)
			logger.Warn("watching the garden failed; keeping the last list and trying again", "error", err)
		}
	}))
	return w
}

const poll = 10 * time.Millisecond

// Wait returns nil once the first list is in. While listing fails it returns
// that error at once, so that callers do not each sit out their deadline.
func (w *SyncWaiter) Wait(ctx context.Context) error {
	for !w.informer.HasSynced() {
		if failure := w.failure.Load(); failure != nil {
			return *failure
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the garden has not answered the first list: %w", ctx.Err())
		case <-time.After(poll):
		}
	}
	return nil
}
