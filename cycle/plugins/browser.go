package plugins

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
)

// BrowserID is the id of the plugin that Browser drafts.
const BrowserID = "playwright"

const (
	playwright        = "@playwright/mcp"
	playwrightVersion = "0.0.88"
	playwrightProxy   = "PLAYWRIGHT_MCP_PROXY_SERVER"
	playwrightConfig  = "PLAYWRIGHT_MCP_CONFIG"
)

// tameBrowser is for Playwright's server, however it is added. It hides the tools that run code on this machine
// or hand its files to a page, and sends the browser through her proxy unless the person has named one.
func (m *Manifest) tameBrowser() {
	m.AskOnce, m.PerPersona, m.HiddenArgs = true, true, []string{"filename"}
	m.Hidden = []string{"browser_run_code", "browser_run_code_unsafe", "browser_file_upload", "browser_drop", "browser_install"}
	m.Env = with(m.Env, playwrightProxy, cmp.Or(m.Env[playwrightProxy], proxyPlace))
}

// browserSettings returns the variables that keep a page's WebRTC, whose datagrams know no proxy, to the one that the browser is given.
// The first switch is Chrome's and the second its headless shell's.
func (r *run) browserSettings() ([]string, error) {
	const file, settings = "browser.json", `{"browser": {"launchOptions": {"args": [
		"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"]}}}`
	if r.plugin.Env[playwrightProxy] != proxyPlace || r.plugin.Env[playwrightConfig] != "" {
		return nil, nil
	}
	return []string{playwrightConfig + "=" + r.data.Path(file)}, r.data.Write(file, []byte(settings))
}

// Browser drafts Playwright's MCP server. Each persona gets a browser of her own, with no window and none of the person's sign-ins.
// An empty npx or chromium is looked for on this machine.
func Browser(npx, chromium string) (Draft, error) {
	find := func(names ...string) string {
		for _, name := range names {
			if path, err := exec.LookPath(name); err == nil {
				return path
			}
		}
		return ""
	}
	if npx = find(cmp.Or(npx, "npx")); npx == "" {
		return Draft{}, errors.New("her browser needs Node.js, and npx was not found; install it from https://nodejs.org")
	}
	if chromium == "" {
		chromium = find("google-chrome", "chromium", "chromium-browser", "microsoft-edge", "brave-browser",
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
			os.Getenv("ProgramFiles")+`\Google\Chrome\Application\chrome.exe`, os.Getenv("ProgramFiles(x86)")+`\Microsoft\Edge\Application\msedge.exe`)
	}
	if chromium = find(chromium); chromium == "" {
		return Draft{}, errors.New("her browser needs Chrome, Chromium or Edge, and none was found; install one, or name it with --chromium")
	}
	sandbox := "--sandbox"
	if runtime.GOOS == "linux" && os.Geteuid() == 0 { // Chromium will not start with it as root
		sandbox = "--no-sandbox"
	}
	d, err := Server{Command: []string{
		npx, "--yes", "--prefer-offline", playwright + "@" + playwrightVersion, "--executable-path", chromium, sandbox,
		"--headless", "--isolated", "--no-webmcp", "--codegen", "none", "--snapshot-mode", "none", "--output-max-size", "50000000",
	}}.Draft(BrowserID)
	d.Timeout = 90 // it gives a page a minute to load
	d.Description = "A web browser: navigate to a page, read it with snapshot, click and type"
	return d, err
}
