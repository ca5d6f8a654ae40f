package shootmetrics

import (
	"fmt"
	"strings"
	"testing"
)

func TestZZ(t *testing.T) {
	s := scope(`cluster="` + strings.Repeat("x", 63) + `"`)
	fmt.Println(len(join(s.inventoryParts())))
}
