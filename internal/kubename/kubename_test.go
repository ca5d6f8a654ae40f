package kubename_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/kubename"
)

func TestWorker(t *testing.T) {
	for pool, want := range map[string]string{
		"general": "genee16d", "general-2": "gene21c4", "gpu": "gpueba51", "High Memory": "high439f",
		"8xlarge": "x8xlb55a", "---": "cb3f91d5", "Größe": "grea3f80",
	} {
		assert.Equal(t, want, kubename.Worker(pool), pool)
	}
}

func TestNamespaceNames(t *testing.T) {
	for _, c := range []struct{ project, id, name, hashed string }{
		{"webshop", "1", "frontend", "webshopedbea-frontend"},
		{"customer-portal", "2", "api", "customerf668-api"},
		{"ml", "4", "training-jobs", "ml7c4915f050-training-jobs"},
		{"2fa", "5", "prod", "2faaec92d26b-prod"},
	} {
		namespace := kubename.Namespace{
			Name: c.name, Project: c.project, ProjectID: uuid.MustParse("019b4000-9000-7000-8000-00000000000" + c.id),
		}
		assert.Equal(t, [2]string{"tnt-" + c.project + "--" + c.name, c.hashed}, namespace.Names())
	}
}

func TestANameThatFitsTwoNamespacesMakesBothAmbiguous(t *testing.T) {
	namespace := func(project, name string) kubename.Namespace {
		return kubename.Namespace{ID: uuid.New(), ProjectID: uuid.New(), Project: project, Name: name}
	}
	first, second, apart := namespace("a--b", "c"), namespace("a", "b--c"), namespace("a", "c")
	assert.Equal(t, map[uuid.UUID]bool{first.ID: true, second.ID: true},
		kubename.Ambiguous([]kubename.Namespace{first, apart, second}))
}
