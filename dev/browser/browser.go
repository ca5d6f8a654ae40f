// Package browser drives pages in headless Chromium, for tests.
package browser

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/install"
)

const waitTimeout = 2 * time.Minute

// Look is a screen and a color scheme to show a page in.
type Look struct {
	Name          string
	Width, Height int64
	Scheme        string
}

// The looks that every page must work in.
var (
	Light = Look{Name: "light", Width: 1280, Height: 800, Scheme: "light"}
	Dark  = Look{Name: "dark", Width: 1280, Height: 800, Scheme: "dark"}
	Phone = Look{Name: "phone", Width: 390, Height: 844, Scheme: "light"}
)

// Tab is a browser with one tab. Its methods fail the test when a step fails.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mutex      sync.Mutex
	complaints []string
}

// Open starts a browser in the Light look, and ends it with the test.
func Open(t testing.TB) *Tab {
	t.Helper()
	path, err := install.Chromium(t.Context())
	require.NoError(t, err)
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(waitTimeout),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Keeps the browser on loopback, whatever it would like to fetch for itself.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Do(ctx), "start Chromium")

	tab := &Tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			tab.mutex.Lock()
			tab.complaints = append(tab.complaints, message.Text)
			tab.mutex.Unlock()
		}
	}()
	tab.SetLook(Light)
	return tab
}

// Run performs any chromedp action and returns its result.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, waitTimeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(tab.t, err)
	return result
}

// Eval returns the value of a JavaScript expression. The page's security policy does not apply to it.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[T](expression))
}

// Visit loads a URL, following redirects, and returns the HTTP status.
func (tab *Tab) Visit(url string) int {
	tab.t.Helper()
	return tab.Follow(chromedp.Navigate(url))
}

// Click clicks the link or button that a CSS selector names, waits for the
// page that it leads to, and returns the HTTP status.
func (tab *Tab) Click(selector string) int {
	tab.t.Helper()
	return tab.Follow(chromedp.Click(chromedp.CSS(selector)))
}

// Follow performs steps that lead to another page, waits for it, and returns the HTTP status.
func (tab *Tab) Follow(steps ...chromedp.Action[chromedp.Void]) int {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, waitTimeout)
	defer cancel()
	response, err := chromedp.RunResponse(ctx, steps...)
	require.NoError(tab.t, err)
	return int(response.Status)
}

// Text returns the visible text of the first element that a CSS selector names.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return Run(tab, chromedp.Text(chromedp.CSS(selector)))
}

// SetLook changes the screen and the color scheme.
func (tab *Tab) SetLook(look Look) {
	tab.t.Helper()
	Run(tab, chromedp.Steps(chromedp.EmulateViewport(look.Width, look.Height),
		chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.Scheme}},
			})
			return err
		})))
}

// Overflows reports whether the page as a whole scrolls sideways.
func (tab *Tab) Overflows() bool {
	tab.t.Helper()
	return Eval[bool](tab, "document.documentElement.scrollWidth > document.documentElement.clientWidth")
}

// Barriers returns what axe-core finds wrong with the page's accessibility, with everything on it unfolded.
func (tab *Tab) Barriers() []string {
	tab.t.Helper()
	axe, err := install.Axe(tab.ctx)
	require.NoError(tab.t, err)
	Eval[bool](tab, "window.axe || (() => {"+string(axe)+"\n})(); true")
	return Run(tab, chromedp.Evaluate[[]string](`(async () => {
		const folded = [...document.querySelectorAll('details:not([open])')];
		folded.forEach(details => details.open = true);
		const {violations, passes} = await axe.run({preload: false, resultTypes: ['violations']});
		folded.forEach(details => details.open = false);
		return passes.length ? violations.flatMap(v => v.nodes.map(node => v.id + ': ' + node.html.slice(0, 200) + ' ' + node.failureSummary)) : ['nothing was checked'];
	})()`, chromedp.EvalAwaitPromise))
}

// Complaints returns what the browser has written to its console, such as
// failed requests and breaches of the content security policy.
func (tab *Tab) Complaints() []string {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	return slices.Clone(tab.complaints)
}

// Screenshot saves the whole page as a PNG file, creating its folder.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	const lossless = 100
	require.NoError(tab.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(tab.t, os.WriteFile(path, Run(tab, chromedp.FullScreenshot(lossless)), 0o644))
}
