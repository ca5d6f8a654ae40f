package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// Note tells of something that a reader would not expect of a list, such as a word that has no effect on it.
type Note struct {
	// Text is a sentence.
	Text string
	// Suggestion is the whole search, with the nearest known value in place of that word. It is empty if none is near.
	Suggestion string
}

// Sentences is the text, and the suggestion if there is one.
func (n Note) Sentences() string { return withSuggestion(n.Text, n.Suggestion) }

// Notes has one for each name after a minus or in an alternative that no cluster has.
func (s Selection) Notes(ctx context.Context) ([]Note, error) {
	var notes []Note
	for _, word := range s.search.QuietWords() {
		name := word.Name()
		found, err := s.finds(ctx, name)
		if err != nil {
			return nil, err
		}
		if found {
			continue
		}
		suggestion, err := s.r.respelled(ctx, word)
		if err != nil {
			return nil, err
		}
		notes = append(notes, Note{Text: "No cluster matches " + quoted(name.Parts()[0]) + ".", Suggestion: suggestion})
	}
	return notes, nil
}

// groupNotes says why the group without a value may be too large. unknown counts the clusters whose value we lack.
func (r *Reader) groupNotes(ctx context.Context, by search.Dimension, unknown int64, anyValue bool) (notes []Note, _ error) {
	what := "cost object"
	if by.Key != "" {
		what = "label " + quoted(by.Key)
	}
	if unknown > 0 {
		notes = append(notes, Note{Text: "The " + what + " of " + webui.Count(unknown, "cluster") + " is unknown, and counts as none."})
	}
	if anyValue || by.Key == "" {
		return notes, nil
	}
	keys, err := r.texts(ctx, search.KnownLabelKeys)
	if err != nil || slices.Contains(keys, by.Key) {
		return notes, err
	}
	meant := search.Nearest(by.Key, keys)
	if i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, by.Key) }); i >= 0 {
		meant = keys[i]
	}
	if meant != "" {
		meant = quoted(meant)
	}
	return append(notes, Note{Text: withSuggestion("No cluster has the "+what+".", meant)}), nil
}

// noteLateTags says where a bill takes tags from a later time. The garden does not say what they were before we first saw them.
func (r *Reader) noteLateTags(ctx context.Context, bill *Bill) error {
	var asked db.TagsCountSeenLateParams
	for _, life := range bill.byTags {
		part := life.Whole().Within(bill.Range)
		if monthEnd := history.Month.Around(part.Start).End; !part.Empty() && monthEnd.Before(r.Now) {
			asked.Ids = append(asked.Ids, life.ClusterID)
			asked.Ends = append(asked.Ends, monthEnd)
		}
	}
	if len(asked.Ids) == 0 {
		return nil
	}
	late, err := r.queries.TagsCountSeenLate(ctx, asked)
	if err != nil {
		return fmt.Errorf("read when the clusters' tags were first seen: %w", err)
	}
	if late > 0 {
		bill.Notes = append(bill.Notes, Note{
			Text: "For " + webui.Count(late, "cluster") + ", this report goes by labels, a purpose or a cost object that Fleetview first saw in a later month.",
		})
	}
	return nil
}
