// Package install sets eternego up on a machine: as a service of the user's, or as a detached daemon.
package install

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/kardianos/service"

	"eternego/home"
)

const serviceName = "eternego"

// ErrNotInstalled is the error of controlling a service that is not there.
var ErrNotInstalled = errors.New("the service is not installed; install it with `eternego service install`")

// The states of the service.
const (
	NotInstalled = "not installed"
	Stopped      = "stopped"
	Running      = "running"
)

// manager is the part of a service.Service that eternego uses.
type manager interface {
	Install() error
	Uninstall() error
	Start() error
	Stop() error
	Status() (service.Status, error)
}

// Service is the daemon of one root, as a service that runs as the present user.
type Service struct{ manager manager }

// NewService describes the service that runs this program on root.
func NewService(root home.Root) (*Service, error) {
	if os.Geteuid() == 0 && os.Getenv("SUDO_USER") != "" {
		return nil, errors.New("the service runs as you and not as root; run this again without sudo")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(program+string(root.Folder), "\r\n") {
		return nil, errors.New("a service cannot have a line break in its path; move eternego or its folder")
	}
	if err := root.Sub("logs").Make(); err != nil {
		return nil, err
	}
	m, err := newManager(&service.Config{
		Name: serviceName, DisplayName: serviceName, Description: "eternego personas",
		Executable: program, Arguments: []string{"daemon"},
		// No manager passes on the shell's PATH, and her commands need the person's programs.
		EnvVars: map[string]string{"ETERNEGO_HOME": string(root.Folder), "PATH": os.Getenv("PATH")},
		Option:  service.KeyValue{"UserService": true, "RunAtLoad": true, "KeepAlive": true, "LogDirectory": root.Path("logs")},
	})
	return &Service{m}, err
}

func refused(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the system would not %s the service (%w); try from a normal login session, or use `eternego launch`, which needs none", action, err)
}

// State says whether the service is installed and running.
func (s *Service) State() string {
	switch status, err := s.manager.Status(); {
	case errors.Is(err, service.ErrNotInstalled):
		return NotInstalled
	case status == service.StatusRunning:
		return Running
	default:
		return Stopped
	}
}

// Install has the service start at every login, in place of any that was installed before.
func (s *Service) Install() error {
	_ = s.manager.Stop() // there may be none
	_ = s.manager.Uninstall()
	return refused("install", s.manager.Install())
}

// Uninstall stops and removes the service. It touches no persona.
func (s *Service) Uninstall() error {
	if err := s.Stop(); err != nil {
		return err
	}
	return refused("remove", s.manager.Uninstall())
}

// Start starts the service unless it runs.
func (s *Service) Start() error {
	switch s.State() {
	case NotInstalled:
		return ErrNotInstalled
	case Running:
		return nil
	}
	return refused("start", s.manager.Start())
}

// Stop stops the service if it runs.
func (s *Service) Stop() error {
	switch s.State() {
	case NotInstalled:
		return ErrNotInstalled
	case Stopped:
		return nil
	}
	return refused("stop", s.manager.Stop())
}
