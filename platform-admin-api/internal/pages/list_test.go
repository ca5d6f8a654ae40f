package pages

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/paging"
)

func TestAListEndsWhereItsTokenNoLongerFitsInAnAddress(t *testing.T) {
	short, long := newList(allClusters, paging.Position{Next: "x"}, 5, 10), newList(allClusters, paging.Position{Next: strings.Repeat("x", 8000)}, 5, 10)
	assert.Equal(t, "/platform/clusters?page_token=x", short.Next)
	assert.Empty(t, long.Next)
	for want, l := range map[bool]list{false: short, true: long} {
		var pager strings.Builder
		assert.NoError(t, parseTemplates(Config{}).ExecuteTemplate(&pager, "pager", l))
		assert.Equal(t, want, strings.Contains(pager.String(), `<a href="/platform/clusters">Start again`))
	}
}
