package columns

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAFullVersionNeedsNoGuard(t *testing.T) {
	assert.Equal(t, "1.33.5", version("1.33.5"))
	assert.Equal(t, "'=A1", version("=A1"))
}
