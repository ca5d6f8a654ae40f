package service

import (
	"fmt"
	"os"

	"golang.org/x/term"
)

// Progress returns what keeps one line up to date on a terminal, and clears it at the end.
func Progress(format string) func(done, total int) {
	return func(done, total int) {
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			return
		}
		const clearLine = "\r\x1b[K"
		fmt.Fprint(os.Stderr, clearLine)
		if done < total {
			fmt.Fprintf(os.Stderr, format, done, total)
		}
	}
}
