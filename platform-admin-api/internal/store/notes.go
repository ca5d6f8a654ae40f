package store

import "context"

// Note tells of a word that has no effect on a list, and so may be misspelled.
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
