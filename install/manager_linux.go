package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kardianos/service"
)

// unit is ours because the library's waits for multi-user.target, which a user's systemd never reaches.
const unit = `[Unit]
Description=%s
StartLimitIntervalSec=0

[Service]
ExecStart=%s daemon
Environment=%s
Environment=%s
Restart=on-failure
RestartSec=2
TimeoutStopSec=15

[Install]
WantedBy=default.target
`

// quoted keeps text one word in a unit, and out of the library's template.
func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "{", `\x7b`).Replace(text) + `"`
}

func newManager(config *service.Config) (manager, error) {
	if _, err := exec.LookPath("systemctl"); err != nil {
		return nil, errors.New("this system has no systemd; have its own init run `eternego daemon`, or use `eternego launch`")
	}
	config.Option["SystemdScript"] = fmt.Sprintf(unit, config.Description, quoted(config.Executable),
		quoted("ETERNEGO_HOME="+config.EnvVars["ETERNEGO_HOME"]), quoted("PATH="+config.EnvVars["PATH"]))
	for _, system := range service.AvailableSystems() {
		if system.String() == "linux-systemd" {
			units, err := system.New(nil, config)
			return systemd{units}, err
		}
	}
	return nil, service.ErrNoServiceSystemDetected
}

type systemd struct{ service.Service }

// Install leaves no unit behind if systemd would not take it: the library refuses to write over one.
func (s systemd) Install() error {
	err := s.Service.Install()
	if user, missing := os.UserHomeDir(); err != nil && missing == nil {
		_ = os.Remove(filepath.Join(user, ".config/systemd/user", serviceName+".service"))
	}
	return err
}
