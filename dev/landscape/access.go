package landscape

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// reviewAccess answers as a garden with our own RBAC would: for just what this simulation serves.
func (g *Garden) reviewAccess(w http.ResponseWriter, r *http.Request) {
	var review authorizationv1.SelfSubjectAccessReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Spec.ResourceAttributes == nil {
		refuse(w, apierrors.NewBadRequest("not a review of a resource"))
		return
	}
	asked := review.Spec.ResourceAttributes
	reads := asked.Verb == "get" && (strings.HasSuffix(asked.Name, ".monitoring") || strings.HasSuffix(asked.Name, ".ca-cluster"))
	fault, _, _ := g.state()
	follows := slices.Contains([]string{"list", "watch"}, asked.Verb) && fault.mayFollow(asked.Resource, asked.Namespace)
	review.Status.Allowed = follows || (reads && fault != GardenForbidden) || fault == GardenPermissive
	send(w, http.StatusCreated, review)
}

func (f GardenFault) mayFollow(resource, namespace string) bool {
	inScope := f != GardenForMembers || namespace != ""
	switch resource {
	case "shoots", "projects":
		return inScope
	case "seeds", "cloudprofiles":
		return f != GardenOfFirstRelease
	}
	return resource == "namespacedcloudprofiles" && inScope && f != GardenOfFirstRelease
}
