package paging_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/paging"
)

func numbers(count int) []int32 {
	all := make([]int32, count)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

func itself(n int32) int32 { return n }

func within(rows []int32, limit *int32) []int32 {
	if limit == nil {
		return rows
	}
	return rows[:min(len(rows), int(*limit))]
}

func movingPage(t *testing.T, list []int32, page paging.Page) ([]int32, paging.Position) {
	m, err := paging.NewMoving("query", page)
	require.NoError(t, err)
	return paging.CutMoving(m, within(list, m.Limit()), itself)
}

func keysetPage(t *testing.T, list []int32, page paging.Page) ([]int32, paging.Position) {
	p, err := paging.NewKeyset[int32]("query", page)
	require.NoError(t, err)
	if p.After != nil {
		list = list[*p.After+1:]
	}
	rows, at, err := paging.Cut(p, within(list, p.Limit()), itself)
	require.NoError(t, err)
	return rows, at
}

func TestEachRowIsSentOnceHoweverTheOrderMoves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	for range 200 {
		list, page := numbers(random.IntN(60)), paging.Page{Size: 1 + random.Int32N(9)}
		var sent []int32
		for more := true; more; more = page.Token != "" {
			random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
			rows, at := movingPage(t, list, page)
			require.Len(t, sent, at.Before)
			if at.Previous != "" && random.IntN(3) == 0 {
				// A look back shows nothing new, and leads here again.
				earlier, there := movingPage(t, list, paging.Page{Size: page.Size, Token: at.Previous})
				require.Subset(t, sent, earlier)
				require.Equal(t, page.Token, there.Next)
			}
			sent, page.Token = append(sent, rows...), at.Next
		}
		require.ElementsMatch(t, list, sent)
	}
}

func TestBothKindsGoForwardsAndBack(t *testing.T) {
	for _, read := range []func(*testing.T, []int32, paging.Page) ([]int32, paging.Position){keysetPage, movingPage} {
		page, want := paging.Page{Size: 3}, slices.Collect(slices.Chunk(numbers(11), 3))
		for step, index := range []int{0, 1, 2, 3, 2, 1, 0} {
			rows, at := read(t, numbers(11), page)
			assert.Equal(t, want[index], rows)
			assert.Equal(t, 3*index, at.Before)
			assert.Equal(t, index == 3, at.Next == "")
			if page.Token = at.Next; step >= 3 {
				page.Token = at.Previous
			}
		}
	}
}

func TestATokenForAWholeLargeFleetFitsInARequest(t *testing.T) {
	list, page := numbers(50_000), paging.Page{Size: paging.MaxSize}
	rand.New(rand.NewPCG(1, 7)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	for range 99 {
		_, at := movingPage(t, list, page)
		require.Less(t, len(at.Next), 12_000)
		page.Token = at.Next
	}
}

func TestPreviousLeadsToTheFirstPageAsItWasSent(t *testing.T) {
	first, at := movingPage(t, numbers(6), paging.Page{Size: 3})
	moved := []int32{5, 0, 4, 1, 3, 2}
	_, at = movingPage(t, moved, paging.Page{Size: 3, Token: at.Next})
	again, _ := movingPage(t, moved, paging.Page{Size: 3, Token: at.Previous})
	assert.Equal(t, first, again)
}
