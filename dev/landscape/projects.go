package landscape

import (
	"net/http"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func (g *Garden) findProject(matches func(*gardener.Project) bool) *gardener.Project {
	all, _, _ := g.projects.page(wanted{labels: labels.Everything()}, "", 0)
	for _, object := range all {
		if project := object.(*gardener.Project); matches(project) {
			return project
		}
	}
	return nil
}

func (g *Garden) getProject(w http.ResponseWriter, r *http.Request) {
	if project := g.findProject(func(p *gardener.Project) bool { return p.Name == r.PathValue("name") }); project != nil {
		send(w, http.StatusOK, project)
	} else {
		refuse(w, apierrors.NewNotFound(gardener.Resource("projects"), r.PathValue("name")))
	}
}

// getNamespace has the label that Gardener puts on a project's namespace.
func (g *Garden) getNamespace(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("namespace")
	project := g.findProject(func(p *gardener.Project) bool { return *p.Spec.Namespace == name })
	if project == nil {
		refuse(w, apierrors.NewNotFound(corev1.Resource("namespaces"), name))
		return
	}
	send(w, http.StatusOK, corev1.Namespace{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"project.gardener.cloud/name": project.Name}},
	})
}

// EditProject changes the one that has a namespace.
func (l *Landscape) EditProject(namespace string, edit func(*gardener.Project)) {
	project := l.Garden.findProject(func(p *gardener.Project) bool { return *p.Spec.Namespace == namespace }).DeepCopy()
	edit(project)
	l.Garden.projects.put(project)
}
