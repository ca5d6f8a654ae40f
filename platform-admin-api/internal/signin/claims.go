package signin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// claims are those of a verified ID token, or of the issuer's userinfo.
type claims map[string]json.RawMessage

// text returns "" unless the claim is a string.
func (c claims) text(name string) (value string) {
	_ = json.Unmarshal(c[name], &value) // anything else leaves it empty
	return value
}

// texts also takes a single string, as which some issuers write a list of one.
func (c claims) texts(path string) []string {
	found := c.find(path)
	var one string
	if json.Unmarshal(found, &one) == nil {
		return []string{one}
	}
	var all []string
	if json.Unmarshal(found, &all) != nil {
		return nil
	}
	return all
}

// find follows a path such as realm_access.roles, and returns nil if it leads nowhere. A name may have dots of its own, as a URL does.
func (c claims) find(path string) json.RawMessage {
	if c[path] != nil {
		return c[path]
	}
	for i, letter := range path {
		var inner claims
		if letter != '.' || json.Unmarshal(c[path[:i]], &inner) != nil {
			continue
		}
		found := inner.find(path[i+1:])
		if found != nil {
			return found
		}
	}
	return nil
}

// leftOut recognizes Entra's signs that the user has too many groups for a token.
func (c claims) leftOut(claim string) bool {
	return c.find("_claim_names."+claim) != nil || (claim == "groups" && string(c["hasgroups"]) == "true")
}

// client returns the one that asked for the token, or "" if the token does not say.
// An access token can pass for an ID token, and names its client in a claim of its own.
func (c claims) client() string {
	return cmp.Or(c.text("azp"), c.text("client_id"), c.text("appid"))
}

// admit checks the groups.
func (c claims) admit(s Settings) (session, error) {
	name := fmt.Sprintf("%.100s", cmp.Or(c.text("email"), c.text("preferred_username"), c.text("name"), c.text("sub")))
	for _, group := range c.texts(s.GroupsClaim) {
		if slices.Contains(s.AllowedGroups, group) {
			return session{Name: name, Group: group}, nil
		}
	}
	switch {
	case c.find(s.GroupsClaim) != nil:
		return session{}, fmt.Errorf("the account %s is in none of the groups that OIDC_ALLOWED_GROUPS names: %w", name, ErrNotStaff)
	case c.leftOut(s.GroupsClaim):
		return session{}, fmt.Errorf("the issuer left the groups of %s out of the token, as Entra does with over 200 groups; "+
			"it must send only the groups that are assigned to this application, or roles: %w", name, ErrNotStaff)
	default:
		return session{}, fmt.Errorf("the token of %s has no claim %q, so it is in no group that OIDC_ALLOWED_GROUPS names: %w", name, s.GroupsClaim, ErrNotStaff)
	}
}
