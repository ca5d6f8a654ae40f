package settings

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDays reads a positive length of time such as 90d or 12h.
func ParseDays(text string) (time.Duration, error) {
	length, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || length <= 0 {
		return 0, fmt.Errorf("%q is no length of time such as 90d or 12h", text)
	}
	return length, nil
}
