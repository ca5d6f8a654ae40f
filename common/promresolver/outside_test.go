package promresolver_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func goCommand(t *testing.T, folder string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestTheExamplesCompileInAnotherModule(t *testing.T) {
	t.Parallel()
	root, err := process.Root()
	require.NoError(t, err)
	examples, err := os.ReadFile("example_test.go")
	require.NoError(t, err)
	other := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(other, "examples.go"), examples, 0o600))
	goCommand(t, other, "mod", "init", "example.com/other")
	goCommand(t, other, "work", "init", ".", root)
	goCommand(t, other, "build", ".")
}

func TestTheLibraryKnowsNothingOfOurDomain(t *testing.T) {
	t.Parallel()
	imported := goCommand(t, ".", "list", "-deps", ".")
	require.Contains(t, imported, "/fleetview/common/garden")
	assert.NotContains(t, imported, "/fleetview/internal/fleet")
}

// So its kinds are spelled twice.
func TestTheDomainHasEachKindOfFailure(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "errors.go", nil, 0)
	require.NoError(t, err)
	var kinds []fleet.FailureKind
	for node := range ast.Preorder(file) {
		constant, ok := node.(*ast.ValueSpec)
		if !ok {
			continue
		}
		if name, ok := constant.Type.(*ast.Ident); ok && name.Name == "Kind" {
			kind, err := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
			kinds = append(kinds, fleet.FailureKind(kind))
		}
	}
	require.NotEmpty(t, kinds)
	assert.Subset(t, fleet.FailureKinds(), kinds)
}
