package system

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// TrayName is what a tray knows the icon by.
const TrayName = "eternego"

const runKey, runName = `Software\Microsoft\Windows\CurrentVersion\Run`, "eternego-desktop"

// CheckSession says why there can be no tray icon here, if there cannot.
func CheckSession() error { return nil }

// Unseen is how to run a command so that it opens no console.
func Unseen() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}

func apart() *syscall.SysProcAttr { return nil }

// MenuText keeps a menu from taking any of text for a mark.
func MenuText(text string) string { return strings.ReplaceAll(text, "&", "&&") }

// TrayIcon returns a PNG of under 256 pixels as the one picture of an .ico.
func TrayIcon(png []byte) []byte {
	const widthAt, headerSize = 19, 22
	header := []byte{0, 0, 1, 0, 1, 0, png[widthAt], png[widthAt], 0, 0, 1, 0, 32, 0}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(png)))
	return append(binary.LittleEndian.AppendUint32(header, headerSize), png...)
}

// CommandLine writes a command as a person would type it.
func CommandLine(command []string) string { return windows.ComposeCommandLine(command) }

// appBrowser returns the command of the default browser, if it has an app mode.
func appBrowser() []string {
	const isProtocol, executable = 0x1000, 2
	var found [1024]uint16
	size := uint32(len(found))
	failed, _, _ := windows.NewLazySystemDLL("shlwapi.dll").NewProc("AssocQueryStringW").Call(isProtocol, executable,
		uintptr(unsafe.Pointer(windows.StringToUTF16Ptr("http"))), 0, uintptr(unsafe.Pointer(&found[0])), uintptr(unsafe.Pointer(&size)))
	path := windows.UTF16ToString(found[:])
	if failed == 0 && slices.Contains([]string{"chrome.exe", "msedge.exe", "brave.exe", "vivaldi.exe"}, strings.ToLower(filepath.Base(path))) {
		return []string{path}
	}
	return nil
}

// StartsAtLogin reports whether the companion does.
func (Desktop) StartsAtLogin() bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, runKey, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	_, _, err = key.GetStringValue(runName)
	return errors.Join(err, key.Close()) == nil
}

// StartAtLogin has a command run at each login, or none for nil.
func (Desktop) StartAtLogin(command []string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	switch {
	case err != nil:
		return err
	case command == nil:
		err = key.DeleteValue(runName)
	default:
		err = key.SetStringValue(runName, CommandLine(command))
	}
	return errors.Join(err, key.Close())
}
