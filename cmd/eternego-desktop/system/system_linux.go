package system

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"eternego/home/disk"
)

// TrayName is what a tray knows the icon by.
const TrayName = "eternego"

// CheckSession says why there can be no tray icon here, if there cannot.
func CheckSession() error {
	if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no desktop here; start it from a graphical session, or use `eternego launch`")
	}
	if _, err := dbus.SessionBus(); err != nil {
		return errors.New("this desktop has no D-Bus session, which a tray icon needs; start the desktop with dbus-run-session")
	}
	return nil
}

// MenuText keeps a menu from taking any of text for a mark.
func MenuText(text string) string { return strings.ReplaceAll(text, "_", "__") }

// appBrowser returns the command of the default browser, if it has an app mode.
func appBrowser() []string {
	entry, _ := exec.Command("xdg-settings", "get", "default-web-browser").Output() // without an answer it is a tab
	name := strings.TrimSuffix(strings.TrimSpace(string(entry)), ".desktop")
	name, _, _ = strings.Cut(name, "_") // a snap's is chromium_chromium
	if slices.Contains([]string{"com.google.Chrome", "org.chromium.Chromium", "com.brave.Browser", "com.microsoft.Edge", "com.vivaldi.Vivaldi"}, name) {
		if exec.Command("flatpak", "info", name).Run() == nil {
			return []string{"flatpak", "run", name}
		}
		name = map[string]string{"com.google.Chrome": "google-chrome", "org.chromium.Chromium": "chromium", "com.brave.Browser": "brave-browser", "com.microsoft.Edge": "microsoft-edge"}[name]
	}
	for _, family := range []string{"chromium", "google-chrome", "brave", "microsoft-edge", "vivaldi"} {
		for _, program := range []string{name, name + "-stable"} {
			if path, err := exec.LookPath(program); err == nil && strings.HasPrefix(name, family) {
				return []string{path}
			}
		}
	}
	return nil
}

func loginFile() (disk.Folder, string, error) {
	config, err := os.UserConfigDir()
	return disk.Folder(config).Sub("autostart"), "eternego-desktop.desktop", err
}

// loginEntry escapes each word twice, as a desktop entry has it: within quotes, and then as a value.
func loginEntry(command []string) string {
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, "%", "%%", "\n", `\n`)
	line := ""
	for _, word := range command {
		line += ` "` + escape.Replace(word) + `"`
	}
	return "[Desktop Entry]\nType=Application\nName=eternego\nComment=Your personas, in the tray\nIcon=eternego\nExec=" + line[1:] + "\n"
}
