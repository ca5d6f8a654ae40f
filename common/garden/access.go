package garden

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	answer, err := review(ctx, c, authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: action.Verb, Group: action.Group, Resource: action.Resource, Subresource: action.Subresource,
			Namespace: action.Namespace, Name: action.Name,
		}},
	})
	if err != nil {
		return false, fmt.Errorf("ask whether we may %s: %w", action, err)
	}
	return answer.Status.Allowed, nil
}

// Username asks the garden who it takes us for.
func (c *Client) Username(ctx context.Context) (string, error) {
	answer, err := review(ctx, c, authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"), &authenticationv1.SelfSubjectReview{})
	if err != nil {
		return "", fmt.Errorf("ask who we are: %w", err)
	}
	return answer.Status.UserInfo.Username, nil
}

// review puts a question about ourselves to the garden, which stores nothing of it.
func review[Review runtime.Object](ctx context.Context, c *Client, kind schema.GroupVersionKind, question Review) (Review, error) {
	question.GetObjectKind().SetGroupVersionKind(kind)
	body, err := json.Marshal(question)
	if err == nil {
		body, err = c.core.Post().AbsPath("/apis", kind.GroupVersion().String(), strings.ToLower(kind.Kind)+"s").
			SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Timeout(requestTimeout).DoRaw(ctx)
	}
	if err == nil {
		err = json.Unmarshal(body, question)
	}
	return question, err
}
