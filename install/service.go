// Package install sets eternego up on a machine, as a service of the user's or
// as a detached daemon, keeps its log, and examines it.
package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"eternego/home"
	"eternego/home/disk"
	"eternego/home/prose"
)

const (
	serviceName = "eternego"
	jobFile     = "service.json"
)

// ErrNotInstalled is the error of controlling a service that is not there.
var ErrNotInstalled = errors.New("the service is not installed; install it with `eternego service install`")

// The states of the service.
const (
	NotInstalled = "not installed"
	Stopped      = "stopped"
	Running      = "running"
)

// job is service.json: what the service runs, as it was when it was installed.
type job struct {
	Program string            `json:"program"`
	Env     map[string]string `json:"environment"`
	Root    string            `json:"-"`
}

// manager is a system's way of keeping a program running for one user.
type manager interface {
	// file is where the definition lies.
	file() string
	define(job) string
	// mark is the part of a definition that names its root.
	mark(root string) string
	// enable writes the definition, and has the system start it at every login. It disturbs no running daemon.
	enable(definition string) error
	enabled() bool
	// remove takes back what enable did, and deletes the definition.
	remove() error
	start() error
	stop() error
	running() bool
}

// Service is the daemon of one root, as a service that runs as the present user. A user has one service.
type Service struct {
	root    home.Root
	manager manager
}

// NewService returns the service of root, installed or not.
func NewService(root home.Root) (*Service, error) {
	if os.Geteuid() == 0 && os.Getenv("SUDO_USER") != "" {
		return nil, errors.New("the service runs as you and not as root; run this again without sudo")
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("a service needs a home folder (%w); run this from a normal login session", err)
	}
	switch runtime.GOOS {
	case "darwin":
		return &Service{root, launchd{user}}, nil
	case "windows":
		return &Service{root, logonTask{user}}, nil
	}
	if _, err := exec.LookPath("systemctl"); err != nil {
		return nil, errors.New("this system has no systemd; have its own init run `eternego daemon`, or use `eternego launch`")
	}
	return &Service{root, systemd{user}}, nil
}

// program returns this program under the name that an upgrade keeps: the link that leads to it, not the versioned file behind.
func program() (string, error) {
	file, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, _ := os.Stat(file)
	for _, name := range []string{serviceName, os.Args[0]} {
		found, _ := exec.LookPath(name)
		if info, err := os.Stat(found); err == nil && os.SameFile(self, info) {
			return filepath.Abs(found)
		}
	}
	return file, nil
}

// programFolders returns PATH without what means nothing to a service.
func programFolders() (folders []string) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(folder) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// presentJob takes along what she needs of the person's shell, since no manager passes it on. That is never a secret.
func (s *Service) presentJob() (j job, err error) {
	j = job{Root: string(s.root.Folder), Env: map[string]string{"PATH": strings.Join(programFolders(), string(os.PathListSeparator))}}
	for name := range strings.FieldsSeq("LANG JAVA_HOME GOROOT OLLAMA_HOST SSL_CERT_FILE SSL_CERT_DIR HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy") {
		if value := os.Getenv(name); value != "" && !strings.Contains(value, "@") { // with an @ it holds a password
			j.Env[name] = value
		}
	}
	j.Program, err = program()
	return j, err
}

// ask runs a manager's own command, and returns what it printed.
func ask(name string, args ...string) (string, error) {
	ctx, done := context.WithTimeout(context.Background(), 30*time.Second)
	defer done()
	out, err := exec.CommandContext(ctx, name, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(prose.Line(string(failed.Stderr)))
	}
	return strings.TrimSpace(string(out)), err
}

func order(name string, args ...string) error {
	_, err := ask(name, args...)
	return err
}

func writeFile(path, text string) error {
	return disk.Folder(filepath.Dir(path)).Write(filepath.Base(path), []byte(text))
}

func removeFile(path string) error {
	return disk.Folder(filepath.Dir(path)).Remove(filepath.Base(path))
}

func refused(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the system would not %s the service (%w); try from a normal login session, or use `eternego launch`, which needs none", action, err)
}

// definition returns what is installed, and whether it is this root's.
func (s *Service) definition() (text string, ours bool) {
	data, _ := os.ReadFile(s.manager.file()) // what cannot be read is not installed
	text = disk.Text(data)
	return text, strings.Contains(text, s.manager.mark(string(s.root.Folder)))
}

// State says whether the service is installed for this root, and running.
func (s *Service) State() string {
	switch _, ours := s.definition(); {
	case !ours:
		return NotInstalled
	case s.manager.running():
		return Running
	}
	return Stopped
}

// Runs reports whether the service runs that program, under any name.
func (s *Service) Runs(program string) bool {
	var j job
	_ = s.root.ReadJSON(jobFile, &j) // without it, it names none
	its, _ := os.Stat(j.Program)
	this, err := os.Stat(program)
	return err == nil && os.SameFile(its, this)
}

func (s *Service) installed() error {
	switch text, ours := s.definition(); {
	case ours:
		return nil
	case text != "":
		return fmt.Errorf("your service runs another folder than %s; name that one with --root, or move the service here with `eternego service install`", s.root.Folder)
	}
	return ErrNotInstalled
}

// Install has the service start at every login, in place of any that was installed before, and leaves it stopped.
func (s *Service) Install() error {
	j, err := s.presentJob()
	if err != nil {
		return err
	}
	if err := s.define(j); err != nil {
		return err
	}
	_ = s.manager.stop() // there may be none
	return nil
}

// define leaves things as they were if the system will not take the job.
func (s *Service) define(j job) error {
	if strings.ContainsAny(j.Program+j.Root, "\r\n") {
		return errors.New("a service cannot have a line break in its path; move eternego or its folder")
	}
	before, _ := s.definition()
	err := s.manager.enable(s.manager.define(j))
	switch {
	case err == nil:
		return s.root.WriteJSON(jobFile, j)
	case before == "":
		_ = s.manager.remove() // the first error says why this may fail too
	default:
		_ = writeFile(s.manager.file(), before)
	}
	return refused("install", err)
}

// Linger has the service run from boot and after logout where the system allows a user that, or says how to.
func (s *Service) Linger() error {
	if units, ok := s.manager.(systemd); ok {
		return units.linger(true)
	}
	return nil
}

// Uninstall stops and removes the service, if there is one. It touches no persona.
func (s *Service) Uninstall() error {
	if err := s.Stop(); errors.Is(err, ErrNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(refused("remove", s.manager.remove()), s.root.Remove(jobFile))
}

// Start starts the service, which is stopped.
func (s *Service) Start() error {
	if err := s.installed(); err != nil {
		return err
	}
	return refused("start", s.manager.start())
}

// Stop stops the service until it is started, or until the next login.
func (s *Service) Stop() error {
	if err := s.installed(); err != nil {
		return err
	}
	if err := s.manager.stop(); err != nil && s.manager.running() {
		return refused("stop", err)
	}
	return nil
}
