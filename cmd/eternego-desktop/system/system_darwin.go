package system

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"slices"
	"strings"

	"eternego/home/disk"
)

// TrayName is empty, since the menu bar would write it beside the icon.
const TrayName = ""

// CheckSession says why there can be no tray icon here, if there cannot.
func CheckSession() error { return nil }

// MenuText keeps a menu from taking any of text for a mark.
func MenuText(text string) string { return text }

// Raise finds no window, since macOS shows their titles only to a program that may record the screen.
func (Desktop) Raise(func(title string) bool) bool { return false }

// appBrowser returns the command of the default browser, if it has an app mode.
func appBrowser() []string {
	user, _ := os.UserHomeDir() // without an answer it is a tab
	chosen, _ := exec.Command("plutil", "-extract", "LSHandlers", "json", "-o", "-",
		user+"/Library/Preferences/com.apple.LaunchServices/com.apple.launchservices.secure.plist").Output()
	var handlers []struct{ LSHandlerURLScheme, LSHandlerRoleAll string }
	_ = json.Unmarshal(chosen, &handlers)
	withAppMode := []string{"com.google.chrome", "org.chromium.chromium", "com.brave.browser", "com.microsoft.edgemac", "com.vivaldi.vivaldi"}
	for _, each := range handlers {
		if each.LSHandlerURLScheme == "http" && slices.Contains(withAppMode, strings.ToLower(each.LSHandlerRoleAll)) {
			return []string{"open", "-n", "-b", each.LSHandlerRoleAll, "--args"}
		}
	}
	return nil
}

func loginFile() (disk.Folder, string, error) {
	user, err := os.UserHomeDir()
	return disk.Folder(user).Sub("Library", "LaunchAgents"), "eternego-desktop.plist", err
}

func loginEntry(command []string) string {
	words := ""
	for _, word := range command {
		words += "<string>" + html.EscapeString(word) + "</string>"
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>eternego-desktop</string>
<key>ProgramArguments</key><array>` + words + `</array>
<key>RunAtLoad</key><true/>
<key>AbandonProcessGroup</key><true/>
</dict></plist>
`
}
