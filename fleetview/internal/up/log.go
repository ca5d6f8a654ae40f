package up

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/fleetview-dev/fleetview/fleetview/internal/output"
)

// troubles is a handler that shows the errors on the terminal, each once in a row.
type troubles struct {
	mutex sync.Mutex
	last  string
}

func (*troubles) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
func (t *troubles) WithAttrs([]slog.Attr) slog.Handler             { return t }
func (t *troubles) WithGroup(string) slog.Handler                  { return t }

func (t *troubles) Handle(_ context.Context, record slog.Record) error {
	line := "Trouble: " + record.Message
	record.Attrs(func(attribute slog.Attr) bool {
		if attribute.Key == "error" {
			line += fmt.Sprint(": ", attribute.Value)
		}
		return true
	})
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if line != t.last {
		t.last = line
		output.Note(os.Stderr, "%s", line)
	}
	return nil
}
