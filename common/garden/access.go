package garden

import (
	"context"
	"encoding/json"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Action is something that an identity might do in the garden. An empty Namespace or Name means all.
type Action struct {
	Verb, Group, Resource, Subresource string
	Namespace, Name                    string
}

func (a Action) String() string {
	text := a.Verb + " " + a.Resource
	if a.Subresource != "" {
		text += "/" + a.Subresource
	}
	if a.Name != "" {
		text += " " + a.Name
	}
	if a.Namespace != "" {
		text += " in " + a.Namespace
	}
	return text
}

// May asks the garden whether our own identity is allowed an action, without trying it.
func (c *Client) May(ctx context.Context, action Action) (bool, error) {
	review := authorizationv1.SelfSubjectAccessReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "authorization.k8s.io/v1", Kind: "SelfSubjectAccessReview"},
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: action.Verb, Group: action.Group, Resource: action.Resource, Subresource: action.Subresource,
			Namespace: action.Namespace, Name: action.Name,
		}},
	}
	body, err := json.Marshal(review)
	if err == nil {
		body, err = c.core.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").
			SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Timeout(requestTimeout).DoRaw(ctx)
	}
	if err == nil {
		err = json.Unmarshal(body, &review)
	}
	if err != nil {
		return false, fmt.Errorf("ask whether we may %s: %w", action, err)
	}
	return review.Status.Allowed, nil
}
