//go:build e2e

package conformance

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/shootseries"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

func TestTheStoresOwnLimits(t *testing.T) {
	const namespaces = 400
	name := func(scheme string, i int) string { return fmt.Sprintf("%snamespace-no-%05d", scheme, i) }
	s := small()
	for i := range namespaces + 1 {
		addPods(&s, 1, "node-0", shootseries.Always).Namespace = name([]string{"tnt-webshop--", "webshopedbea-"}[i%2], i)
	}

	onEachStore(t, []shootseries.Scene{s}, func(t *testing.T, all []loaded) {
		l := all[0]
		over := shootmetrics.Range{Start: l.end.Add(-historyLength), End: l.end, Step: 5 * minute}
		for _, count := range []int{43, namespaces} {
			var names []string
			for i := range count {
				names = append(names, name("tnt-webshop--", i), name("webshopedbea-", i))
			}
			history, err := shootmetrics.ReadNamespaceHistory(t.Context(), l.target, names, over)
			require.NoError(t, err)
			require.Len(t, history, 5)
			for _, moment := range history {
				got := reading{}
				got.addUse("", moment)
				assertValues(t, values{"pods": float64(count), "memory": float64(count) * gib, "cores": float64(count) / 2}, got, l.end.Sub(moment.At))
				assert.Empty(t, got.flagged())
			}
		}

		// VictoriaMetrics gives its reason after the whole query.
		over.Step = 10 * time.Millisecond
		_, err := shootmetrics.ReadHistory(t.Context(), l.target, over)
		assert.Regexp(t, `exceeded maximum resolution of 11,000 points|too many points`, err)
	})
}
