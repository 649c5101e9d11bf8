package install

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"os/user"
	"strings"

	"github.com/kardianos/service"
	"golang.org/x/text/encoding/unicode"
)

const task = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>%[1]s</UserId></LogonTrigger></Triggers>
  <Principals><Principal><UserId>%[1]s</UserId><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions><Exec><Command>conhost.exe</Command><Arguments>--headless "%s" daemon --root "%s"</Arguments></Exec></Actions>
</Task>`

// logonTask stands in for a Windows service, which needs an administrator and does not run as the user.
type logonTask struct{ config *service.Config }

func newManager(config *service.Config) (manager, error) { return logonTask{config}, nil }

func schtasks(args ...string) error {
	if out, err := exec.Command("schtasks", append(args, "/TN", serviceName)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}

func (t logonTask) Install() error {
	me, err := user.Current()
	if err != nil {
		return err
	}
	root := t.config.EnvVars["ETERNEGO_HOME"]
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		fmt.Sprintf(task, html.EscapeString(me.Username), html.EscapeString(t.config.Executable), html.EscapeString(root)))
	if err != nil {
		return err
	}
	path := root + `\task.xml`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	defer os.Remove(path) //nolint:errcheck // the next install replaces it
	return schtasks("/Create", "/F", "/XML", path)
}

func (logonTask) Uninstall() error { return schtasks("/Delete", "/F") }
func (logonTask) Start() error     { return schtasks("/Run") }
func (logonTask) Stop() error      { return schtasks("/End") }

// Status asks PowerShell, whose name for the state does not change with the system's language.
func (logonTask) Status() (service.Status, error) {
	out, _ := exec.Command("powershell", "-NoProfile", "-Command", "(Get-ScheduledTask -TaskName "+serviceName+" -ErrorAction Stop).State").Output()
	switch strings.TrimSpace(string(out)) {
	case "":
		return service.StatusUnknown, service.ErrNotInstalled
	case "Running":
		return service.StatusRunning, nil
	default:
		return service.StatusStopped, nil
	}
}
