//go:build real

package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	attach "github.com/chromedp/chromedp/remote"

	"eternego/home"
	"eternego/home/disk"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

// desktop is a session of its own: an X server, a bus, a window manager, a tray, a keyring, a notification server and a default browser.
type desktop struct {
	*testing.T
	user disk.Folder
}

const trayOnly = `<channel name="xfce4-panel" version="1.0"><property name="configver" type="int" value="2"/>
<property name="panels" type="array"><value type="int" value="1"/><property name="panel-1" type="empty">
<property name="position" type="string" value="p=6;x=0;y=0"/><property name="length" type="uint" value="100"/><property name="size" type="uint" value="36"/>
<property name="position-locked" type="bool" value="true"/><property name="plugin-ids" type="array"><value type="int" value="1"/></property></property></property>
<property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property></channel>`

func newDesktop(t *testing.T) desktop {
	user, err := os.MkdirTemp("", "desktop-") // short, for the sockets in it
	personatest.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(user) })
	d := desktop{t, disk.Folder(user)}
	d.run("go", "build", "-C", "../eternego-desktop", "-o", d.user.Path("bin", "eternego-desktop"), ".")
	for name, text := range map[string]string{
		".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml": trayOnly,
		".config/mimeapps.list":   "[Default Applications]\nx-scheme-handler/http=chromium.desktop\n",
		".config/dunst/dunstrc":   "[global]\nsort = no\nmouse_left_click = do_action\norigin = top-right\noffset = 10x50\nmarkup = full\nmax_icon_size = 48\n[urgency_normal]\ntimeout = 0\n",
		".eternego/settings.json": `{"listen": "127.0.0.1:0"}`,
		"bin/chromium": fmt.Sprintf("#!/bin/sh\nexec %q --no-sandbox --test-type --no-first-run --disable-background-networking --disable-component-update --disable-gpu "+
			"--password-store=basic --remote-debugging-port=0 --user-data-dir=\"$HOME/browser\" \"$@\"\n", os.Getenv("ETERNEGO_CHROMIUM")),
	} {
		personatest.Must(t, d.user.Sub(filepath.Dir(name)).Make())
		personatest.Must(t, os.WriteFile(d.user.Path(name), []byte(text), 0o700))
	}
	for name, value := range map[string]string{
		"HOME": user, "XDG_RUNTIME_DIR": user, "PATH": d.user.Path("bin") + ":" + os.Getenv("PATH"), "LC_ALL": "C.UTF-8", "NO_AT_BRIDGE": "1",
		"XDG_CONFIG_HOME": d.user.Path(".config"), "XDG_DATA_HOME": d.user.Path("data"), "XDG_CACHE_HOME": d.user.Path("cache"),
		"ETERNEGO_HOME": "", "XDG_CURRENT_DESKTOP": "", "XDG_SESSION_TYPE": "", "WAYLAND_DISPLAY": "", "BROWSER": "",
	} {
		t.Setenv(name, value)
	}
	lookNowhere(t)
	t.Setenv("DISPLAY", ":"+d.firstLine("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x960x24"))
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", d.firstLine("dbus-daemon", "--session", "--nofork", "--print-address", "--address", "unix:path="+d.user.Path("bus")))
	keyring := exec.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	keyring.Stdin = strings.NewReader("a password")
	for _, cmd := range []*exec.Cmd{keyring, exec.Command("openbox"), exec.Command("xfce4-panel", "--disable-wm-check", "--sm-client-disable"), exec.Command("dunst")} {
		d.start(cmd)
	}
	for _, name := range []string{"org.freedesktop.secrets", "org.kde.StatusNotifierWatcher", "org.freedesktop.Notifications"} {
		d.await(name, d.busNames)
	}
	return d
}

// start runs a program until the test ends, and then ends its process group.
func (d desktop) start(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	personatest.Must(d.T, cmd.Start())
	d.Cleanup(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM), cmd.Wait() })
}

func (d desktop) firstLine(program string, args ...string) string {
	cmd := exec.Command(program, args...)
	out, err := cmd.StdoutPipe()
	personatest.Must(d.T, err)
	d.start(cmd)
	line, err := bufio.NewReader(out).ReadString('\n')
	personatest.Must(d.T, err)
	return strings.TrimSpace(line)
}

func (d desktop) run(program string, args ...string) string {
	d.Helper()
	said, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		d.Fatalf("%s %v: %v: %s", program, args, err, said)
	}
	return strings.TrimSpace(string(said))
}

// printed returns what a program prints, which is nothing if it fails.
func printed(program string, args ...string) string {
	said, _ := exec.Command(program, args...).Output()
	return string(said)
}

// await waits until what look returns holds text, or with a ! before it does not.
func (d desktop) await(text string, look func() string) {
	d.Helper()
	text, none := strings.CutPrefix(text, "!")
	for began := time.Now(); strings.Contains(look(), text) == none; time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			d.shoot("failure")
			d.Fatalf("%q is not %t in: %s", text, !none, look())
		}
	}
}

func (d desktop) busNames() string {
	return printed("dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
}

// menu returns the lines that the tray is given.
func (d desktop) menu() string {
	name := regexp.MustCompile(`org.kde.StatusNotifierItem-[\d-]+`).FindString(d.busNames())
	layout := printed("dbus-send", "--print-reply", "--dest="+name, "/StatusNotifierItem/menu", "com.canonical.dbusmenu.GetLayout", "int32:0", "int32:-1", "array:string:")
	lines := ""
	for item := range strings.SplitSeq(strings.Join(strings.Fields(layout), " "), "struct {") {
		if label := regexp.MustCompile(`"label" variant string "(.*?)" \)`).FindStringSubmatch(item); label != nil && !strings.Contains(item, `"visible" variant boolean false`) {
			lines += label[1] + "\n"
		}
	}
	return lines
}

func (d desktop) front() string { return printed("xdotool", "getactivewindow", "getwindowname") }

func (d desktop) windows() string {
	return printed("xdotool", "search", "--onlyvisible", "--class", "chromium", "getwindowname", "%@")
}

func (d desktop) notifications() string { return printed("dunstctl", "count", "displayed") }

func (d desktop) shoot(name string) {
	if folder := os.Getenv("ETERNEGO_SCREENSHOTS"); folder != "" {
		time.Sleep(time.Second)
		d.run("maim", filepath.Join(folder, "desktop-"+name+".png"))
	}
}

// browser takes hold of the one that the companion has opened, and closes it when the test ends.
func (d desktop) browser() context.Context {
	var written string
	d.await("/devtools/", func() string { written, _ = d.user.Sub("browser").ReadText("DevToolsActivePort"); return written })
	ctx, done := context.WithTimeout(context.Background(), 5*time.Minute)
	d.Cleanup(done)
	ctx, release := attach.NewAllocator(ctx, "ws://127.0.0.1:"+strings.Join(strings.Fields(written), ""))
	ctx, detach := chromedp.NewContext(ctx)
	d.Cleanup(detach)
	_, err := chromedp.Targets(ctx)
	personatest.Must(d.T, err)
	d.Cleanup(func() {
		release()
		d.closeBrowser()
	})
	return ctx
}

// closeBrowser ends the browser of this session, whose lock names its process.
func (d desktop) closeBrowser() {
	lock := func() string { held, _ := os.Readlink(d.user.Path("browser", "SingletonLock")); return held }
	held := lock()
	if pid, err := strconv.Atoi(held[strings.LastIndex(held, "-")+1:]); err == nil && syscall.Kill(pid, syscall.SIGINT) == nil {
		d.await("!"+held, lock)
	}
}

// window waits until one with that title is in front.
func (d desktop) window(browser context.Context, title string) tab {
	d.Helper()
	d.await(title, d.front)
	all, err := chromedp.Targets(browser)
	personatest.Must(d.T, err)
	for _, each := range all {
		if each.Type == "page" && strings.Contains(each.Title, title) {
			ctx, _ := chromedp.NewContext(browser, chromedp.WithTargetID(each.TargetID))
			found := tab{d.T, ctx, new(sync.Map)}
			found.see("body", "") // it stays attached for as long as the context of its first call lasts
			return found
		}
	}
	d.Fatalf("no page is called %s", title)
	return tab{}
}

// inhabit creates a persona in the running daemon of root.
func (d desktop) inhabit(root home.Root, name string) visitor {
	server := model.New(obliging).Serve()
	d.Cleanup(server.Close)
	daemon, _ := running(d.Context(), root)
	v := visitor{tab: tab{T: d.T}, site: site{Client: daemon, root: root}, mindURL: server.URL}
	v.her = v.create(name)
	return v
}

func TestRealDesktop(t *testing.T) {
	d := newDesktop(t)
	root, err := home.FindRoot()
	personatest.Must(t, err)
	t.Cleanup(func() { personatest.Must(t, stopDaemon(context.Background(), root)) })
	d.start(exec.Command("eternego-desktop"))
	chromium := d.browser()
	d.await("Local: on this computer", d.menu)
	d.await("· eternego", d.front)
	ada := d.inhabit(root, "Ada")
	d.inhabit(root, "Bea_of the garden").post("/update", map[string]string{"status": "hibernate"}, nil)
	d.await("Bea__of the garden · hibernating", d.menu)

	t.Log("The quick chat opens on its shortcut, takes words at once, and closes on Escape.")
	d.run("xdotool", "key", "ctrl+shift+slash")
	quick := d.window(chromium, "Ada · Quick chat")
	quick.see("body[data-live]", "")
	d.run("xdotool", "type", "Which seeds should go in first?\n")
	quick.see("#messages", "You said: Which seeds")
	d.shoot("quick")
	d.run("xdotool", "key", "Escape")
	d.await("!Quick chat", d.windows)

	t.Log("With three windows open and none in view, each piece of news is one notification, and a click opens its chat.")
	panel := d.window(chromium, "· eternego")
	panel.do(chromedp.Navigate(evaluate[string](panel, "location.origin") + "/persona/" + ada.her.ID + "/chat"))
	_, err = chromedp.CallBrowser(chromium, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: "granted", Origin: evaluate[string](panel, "location.origin")})
	personatest.Must(t, err)
	panel.see("#notify", "off")
	panel.click("#notify")
	panel.see("#notify[aria-checked=true]", "on")
	for _, screen := range []string{"Status", "Calendar"} {
		d.start(exec.Command("chromium", "--app="+ada.URL+"/persona/"+ada.her.ID+"/"+strings.ToLower(screen)))
		d.window(chromium, "Ada · "+screen).see("body[data-live]", "")
	}
	ada.post("/read", api.Talk{Message: "This one is seen as it comes", Thread: "seen"}, nil)
	d.await("Ada · active · 1 unread", d.menu)
	time.Sleep(2 * time.Second)
	d.start(exec.Command("xterm", "-T", "elsewhere"))
	d.await("elsewhere", d.front)
	d.await("0", d.notifications)
	ada.post("/read", api.Talk{Message: "The tomatoes are up, **41** of 50 <b>seeds</b>", Thread: "garden"}, nil)
	d.await("1", d.notifications)
	ada.post("/read", api.Talk{Message: "call read_file " + model.Args("path", t.TempDir())}, nil)
	d.await("Ada · active · a question waits · 3 unread", d.menu)
	d.await("3", d.notifications)
	d.run("xdotool", "mousemove", "18", "18", "click", "1")
	d.shoot("tray")
	d.run("xdotool", "key", "Escape", "sleep", "1")
	if shown := strings.TrimSpace(d.notifications()); shown != "3" {
		t.Errorf("two messages and a question made %s notifications", shown)
	}
	d.run("xdotool", "mousemove", "1300", "80", "click", "1")
	d.await("Ada · Chat", d.front)
	panel.see("#open-threads", "garden")

	t.Log("The other shortcut brings the panel back, and opens no second one.")
	before := strings.Count(d.windows(), "\n")
	d.run("xdotool", "search", "--name", "^elsewhere$", "windowactivate", "--sync", "key", "--window", "0", "Num_Lock", "ctrl+shift+space")
	if d.await("Ada · Chat", d.front); strings.Count(d.windows(), "\n") != before {
		t.Errorf("the windows are %s", d.windows())
	}

	t.Log("The tray leads to the settings, which put a remote daemon's token in the keyring.")
	farRoot, err := home.OpenRoot(t.TempDir())
	personatest.Must(t, err)
	farDaemon, far := startDaemon(t, farRoot, "127.0.0.1:0")
	t.Cleanup(func() { _, _ = farDaemon.Process.Kill(), farDaemon.Wait() })
	d.inhabit(farRoot, "Cyra")
	d.run("xdotool", "mousemove", "18", "18", "click", "1", "sleep", "2", "key", "End", "Up", "Return")
	settings := d.window(chromium, "Connection settings")
	settings.click("[value=remote]")
	settings.fill("[name=address]", far.URL)
	settings.fill("[name=token]", far.Token+"\r")
	settings.see(".notice", "That works: Cyra lives there")
	d.shoot("settings")
	settings.press("[name=login]")
	settings.press("[value=save]")
	settings.see(".notice", "Saved")
	evaluate[string](settings, `document.documentElement.dataset.skin = ""`) // it follows the system, and inspect expects one
	settings.inspect("connection")
	d.run("xdotool", "key", "alt+F4")
	d.await("!Connection settings", d.windows)
	if kept := d.run("secret-tool", "lookup", "service", "eternego-desktop", "username", far.URL); kept != far.Token {
		t.Errorf("the keyring has %q", kept)
	}
	d.run("desktop-file-validate", d.user.Path(".config", "autostart", "eternego-desktop.desktop"))
	if holders := printed("grep", "-rlF", far.Token, string(d.user)); holders != "" {
		t.Errorf("the token is in %s", holders)
	}

	t.Log("Started anew, it takes the token from the keyring, and starts no local daemon.")
	d.run("eternego-desktop", "quit")
	d.await("!StatusNotifierItem-", d.busNames)
	personatest.Must(t, stopDaemon(t.Context(), root))
	d.start(exec.Command("eternego-desktop", "tray"))
	d.await("Connected to "+strings.TrimPrefix(far.URL, "http://")+"\nCyra · active", d.menu)
	d.run("eternego-desktop", "quick")
	if d.await("Cyra · Quick chat", d.front); root.Daemon().URL != "" {
		t.Error("a local daemon runs")
	}

	t.Log("The companion of another root finds the shortcuts taken.")
	d.start(exec.Command("eternego-desktop", "settings", "--root", string(farRoot.Folder)))
	d.await("Connection settings", d.front)
	d.shoot("taken")
	d.window(chromium, "Connection settings").see("main", "Ctrl+Shift+/ is not available, since another program has it")
}

func TestRealInstalledAppStaysSignedIn(t *testing.T) {
	d := newDesktop(t)
	root, err := home.FindRoot()
	personatest.Must(t, err)
	first, daemon := startDaemon(t, root, "127.0.0.1:0")
	d.inhabit(root, "Ada")
	var link api.Link
	personatest.Must(t, daemon.Post(t.Context(), "/api/link", nil, &link))
	d.start(exec.Command("chromium", daemon.URL+link.Path))
	chromium := d.browser()
	panel := d.window(chromium, "Ada · Chat")
	panel.see("#install", "Install")
	panel.click("#install")
	time.Sleep(3 * time.Second) // the browser's own dialog cannot be asked whether it is there
	d.shoot("install")
	d.run("xdotool", "key", "Tab", "Return")
	launcher := func() string { return printed("grep", "-rh", "^Exec=", d.user.Path("data", "applications")) }
	d.await("--app-id=", launcher)

	d.await("eternego - Ada", d.windows)
	d.closeBrowser()
	_, _ = first.Process.Kill(), first.Wait()
	d.start(exec.Command("chromium", regexp.MustCompile(`--app-id=\w+`).FindString(launcher())))
	d.await("Away", d.front)
	d.shoot("away")
	second, _ := startDaemon(t, root, strings.TrimPrefix(daemon.URL, "http://"))
	defer func() { _, _ = second.Process.Kill(), second.Wait() }()
	d.await("Ada · Chat", d.front)
	d.shoot("installed")
}
