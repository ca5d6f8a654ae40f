package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

// These say why a list may be shorter than its reader expects.

// Caveats is all that is said about a search.
type Caveats struct {
	Unsearched Unsearched
	Notes      []Note
	Empty      EmptyReason
}

// Caveats returns those of the list, given whether that is empty.
func (s Selection) Caveats(ctx context.Context, empty bool) (c Caveats, err error) {
	if empty {
		c.Empty, err = s.WhyEmpty(ctx)
		if err != nil {
			return c, err
		}
	}
	c.Notes, err = s.Notes(ctx)
	if err != nil {
		return c, err
	}
	c.Unsearched, err = s.Unsearched(ctx)
	return c, err
}

// Unsearched counts the clusters at which a search could not look: by namespace, by the Shoot's version, and by any other fact.
type Unsearched struct {
	Namespaces, Versions, Facts int64
	// UnknownFacts names what is unknown of those that Facts counts.
	UnknownFacts string
	// VersionSearches and FactSearches find those clusters, where a search can.
	VersionSearches, FactSearches []search.GapSearch
}

// Any reports whether there are some.
func (u Unsearched) Any() bool { return u.Namespaces+u.Versions+u.Facts > 0 }

// Unsearched returns those of the list.
func (s Selection) Unsearched(ctx context.Context) (u Unsearched, err error) {
	version := s.search.Unseen(search.OfVersion, s.r.Forecast())
	facts := s.search.Unseen(search.OfFacts, s.r.Forecast())
	u = Unsearched{UnknownFacts: facts.Names, VersionSearches: version.Searches, FactSearches: facts.Searches}
	u.Versions, err = s.countUnseen(ctx, version)
	if err != nil {
		return u, err
	}
	u.Facts, err = s.countUnseen(ctx, facts)
	if err != nil {
		return u, err
	}
	u.Namespaces, err = s.countUnseen(ctx, s.search.Unseen(search.OfNamespaces, s.r.Forecast()))
	return u, err
}

func (s Selection) countUnseen(ctx context.Context, unseen search.Unseen) (int64, error) {
	if unseen.Clusters == "" {
		return 0, nil
	}
	var params search.Params
	rest := unseen.Rest.Conditions(&params)
	// Few clusters are unseen, so OFFSET 0 has the planner find those first.
	return s.count(ctx, "(SELECT * FROM "+allClusters+" c WHERE "+unseen.Clusters+" OFFSET 0)", rest, params)
}

const allClusters = "fleetview.cluster_states"

func (s Selection) count(ctx context.Context, among string, conditions []string, params search.Params) (int64, error) {
	statement := "SELECT count(*) FROM " + among + " c WHERE " + s.where(conditions, &params)
	count, err := pgx.CollectExactlyOneRow(s.r.Query(ctx, statement, params), pgx.RowTo[int64])
	if err != nil {
		return 0, fmt.Errorf("count clusters: %w", err)
	}
	return count, nil
}

// EmptyReason says which part of a query has left its list empty. It is zero if the query has no part.
type EmptyReason struct {
	// Reason is a sentence.
	Reason string
	// Part is the word, the filter or the organization, and Without the query that lacks it.
	Part    string
	Without ClusterQuery
	// Suggestion is the whole search, with the nearest known value in place of that word. It is empty if none is near.
	Suggestion string
	// Unknown means that the part cannot be judged, so that the list may be empty by mistake.
	Unknown bool

	aboutStale bool
}

// Sentences is the reason, and the suggestion if there is one.
func (e EmptyReason) Sentences() string { return withSuggestion(e.Reason, e.Suggestion) }

func withSuggestion(sentence, suggestion string) string {
	if suggestion == "" {
		return sentence
	}
	return sentence + " Did you mean " + suggestion + "?"
}

// matches counts the clusters that meet the same parts of a query.
type matches struct {
	Parts    []bool
	Clusters int64
}

// WhyEmpty blames the first part that matches no cluster at all, or else the first that leaves none of what the parts before it match.
func (s Selection) WhyEmpty(ctx context.Context) (e EmptyReason, _ error) {
	if (ClusterQuery{Sorting: s.query.Sorting}) == s.query {
		return e, nil
	}
	var params search.Params
	parts := append(s.search.Conditions(&params), s.narrowing(&params)...)
	statement := "SELECT ARRAY[(" + strings.Join(parts, ") IS TRUE, (") + ") IS TRUE], count(*) FROM fleetview.cluster_states c WHERE " + s.among(&params) + " GROUP BY 1"
	groups, err := pgx.CollectRows(s.r.Query(ctx, statement, params), pgx.RowToStructByPos[matches])
	if err != nil {
		return e, fmt.Errorf("find why the list is empty: %w", err)
	}
	meeting := func(from, to int) (clusters int64) {
		for _, group := range groups {
			if !slices.Contains(group.Parts[from:to], false) {
				clusters += group.Clusters
			}
		}
		return clusters
	}

	candidates := s.parts()
	for i, e := range candidates {
		if e.Part != "" && meeting(i, i+1) == 0 {
			if s.r.NoCollector() && e.aboutStale {
				e.Reason = "It is unknown which clusters are stale, because no collector is running."
				e.Unknown = true
				return e, nil
			}
			return s.explainNoMatch(ctx, e, i)
		}
	}
	var earlier []string
	for i, e := range candidates {
		if e.Part == "" {
			continue
		}
		if meeting(0, i+1) == 0 {
			e.Reason = fmt.Sprintf("There %s for %s, but none matches %s.", areClusters(meeting(0, i)), strings.Join(earlier, " and "), e.Part)
			return e, nil
		}
		earlier = append(earlier, e.Part)
	}
	return e, nil
}

// WhyNone says why a list of events, findings or upgrades is empty, if that is because its organization or cluster does not exist. Both may be nil.
func (r *Reader) WhyNone(ctx context.Context, rows int, organization, cluster *uuid.UUID) (e EmptyReason, err error) {
	if rows > 0 {
		return e, nil
	}
	if organization != nil {
		e.Part = "organization_id"
		_, err = r.OrganizationName(ctx, *organization)
	}
	if cluster != nil && err == nil {
		e.Part = "cluster_id"
		_, err = r.ClusterName(ctx, *cluster)
	}
	if _, missing := errors.AsType[NotFoundError](err); !missing {
		return EmptyReason{}, err
	}
	e.Reason = "Nothing has the id that was given as " + e.Part + "."
	return e, nil
}

// explainNoMatch is for a part that matches no cluster at all.
func (s Selection) explainNoMatch(ctx context.Context, e EmptyReason, part int) (_ EmptyReason, err error) {
	e.Reason = "No cluster matches " + e.Part + "."
	if part >= len(s.search.Parts()) {
		return e, nil
	}
	unsearched, err := s.Unsearched(ctx)
	if err != nil {
		return e, err
	}
	if unsearched.Namespaces > 0 {
		e.Reason = "Of the clusters that could be checked, none matches " + e.Part + "."
	}
	e.Suggestion, err = s.suggest(ctx, part)
	return e, err
}

func quoted(typed string) string { return "'" + typed + "'" }

func areClusters(count int64) string {
	if count == 1 {
		return "is 1 cluster"
	}
	return "are " + webui.Count(count, "cluster")
}

// parts has one for each word, and then one for each condition of narrowing, whose Part is empty if it is not in use.
func (s Selection) parts() (parts []EmptyReason) {
	for i, word := range s.search.Parts() {
		part := EmptyReason{Part: quoted(word), Without: s.query, aboutStale: s.search.AsksForStale(i)}
		part.Without.Text = s.search.Without(i)
		parts = append(parts, part)
	}
	organization := EmptyReason{Without: s.query}
	organization.Without.Organization = nil
	if s.query.Organization != nil {
		organization.Part = "the limit to one organization"
	}
	filter := EmptyReason{Without: s.query, aboutStale: s.query.Filter == Stale}
	filter.Without.Filter = All
	if s.query.Filter != All {
		filter.Part = "the filter " + quoted(strings.ReplaceAll(string(s.query.Filter), "_", " "))
	}
	return append(parts, organization, filter)
}

func (s Selection) suggest(ctx context.Context, word int) (string, error) {
	for _, other := range s.search.Alternatives(word) {
		if found, err := s.finds(ctx, other.Query); err != nil || found {
			return other.Search, err
		}
	}
	if typed, isWord := s.search.Word(word); isWord {
		return s.r.respelled(ctx, typed)
	}
	return "", nil
}

// finds reports whether a search matches any cluster at all.
func (s Selection) finds(ctx context.Context, query search.Query) (bool, error) {
	var params search.Params
	conditions := query.Conditions(&params)
	found, err := Selection{r: s.r, lived: s.lived}.count(ctx, allClusters, conditions, params)
	return found > 0, err
}

// respelled returns the whole search with the nearest known value in place of a word, or "".
func (r *Reader) respelled(ctx context.Context, word search.Word) (string, error) {
	statement := word.KnownValues()
	if statement == "" {
		return "", nil
	}
	known, err := r.texts(ctx, statement)
	return word.Respelled(known), err
}

func (r *Reader) texts(ctx context.Context, statement string) ([]string, error) {
	texts, err := pgx.CollectRows(r.Query(ctx, "SELECT value FROM ("+statement+") AS known (value) WHERE value <> ''", nil), pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("list the known values: %w", err)
	}
	return texts, nil
}
