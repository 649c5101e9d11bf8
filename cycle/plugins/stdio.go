package plugins

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/cycle/sandbox"
	"eternego/home/disk"
)

const (
	maxMessage = 16 << 20
	maxJunk    = 1 << 20 // bytes in a row that are not MCP
	keptErrors = 8 << 10 // bytes of its standard error
	graceTime  = time.Second

	// passed is what a program gets of the daemon's environment, beside what her commands do.
	passed = "HOME LOGNAME SHELL TMPDIR DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR NODE_EXTRA_CA_CERTS " +
		"USERPROFILE USERNAME APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH TEMP TMP SystemDrive ProgramFiles ProgramFiles(x86) ProgramData PROCESSOR_ARCHITECTURE"
)

// child is a program that speaks on its standard input and output.
type child struct {
	mcp.IOTransport
	run    *run
	cmd    *exec.Cmd
	exited chan struct{}
	stop   func()

	mu     sync.Mutex
	stderr []byte // its end
	junk   string // the first line that was not MCP
	flood  error
}

func (r *run) spawn() (link, error) {
	words := each(r.plugin.Command, r.expand)
	dir := r.expand(cmp.Or(r.plugin.Dir, "${plugin}"))
	if !filepath.IsAbs(dir) {
		dir = r.plugin.Folder.Path(dir)
	}
	if err := r.data.Make(); err != nil {
		return nil, fmt.Errorf("has no data folder: %w", err)
	}
	if !filepath.IsAbs(words[0]) && strings.ContainsAny(words[0], `/\`) {
		words[0] = filepath.Join(dir, words[0])
	}
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("cannot start, since %s is not there or cannot be run; install it, or name it by its whole path", quoted(words[0]))
	}
	if err := r.guard(program, words[1:], dir); err != nil {
		return nil, err
	}
	settings, err := r.browserSettings()
	if err != nil {
		return nil, fmt.Errorf("has no settings: %w", err)
	}
	c := &child{run: r, cmd: exec.Command(program, words[1:]...), exited: make(chan struct{})}
	lines, stdout := io.Pipe()
	c.cmd.Dir, c.cmd.Env, c.cmd.Stdout, c.cmd.Stderr, c.cmd.WaitDelay = dir, append(r.environment(program), settings...), stdout, c, 100*time.Millisecond
	stdin, err := c.cmd.StdinPipe()
	var kill func()
	if err == nil {
		kill, err = sandbox.StartBare(c.cmd)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start: %w", err)
	}
	messages, sifted := io.Pipe()
	c.IOTransport = mcp.IOTransport{Reader: messages, Writer: stdin, MaxLineLength: -1}
	r.shelf.running.Go(func() {
		_ = c.cmd.Wait() // explain reads its state
		_ = stdout.Close()
		close(c.exited)
	})
	r.shelf.running.Go(func() {
		c.sift(lines, sifted)
		_ = sifted.Close()
		_ = lines.Close()
	})
	c.stop = sync.OnceFunc(func() {
		_ = stdin.Close()
		_ = messages.Close()
		if !c.exits(graceTime / 2) {
			sandbox.Terminate(c.cmd)
			c.exits(graceTime)
		}
		kill()
		<-c.exited
	})
	return c, nil
}

// guard keeps a persona from running code of her own with the person's rights, by writing it where a plugin's lies.
// A program in a folder named bin is passed over: who can write there has those rights already.
func (r *run) guard(program string, args []string, dir string) error {
	files := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return !isSource(word) })
	if filepath.Base(filepath.Dir(program)) != "bin" {
		files = append(files, program)
	}
	for _, path := range append(files, dir) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if r.shelf.Writer == nil || !disk.Exists(path) {
			continue
		}
		if name := r.shelf.Writer(path); name != "" {
			return fmt.Errorf("is not started, since %s can write to %s and so could run anything with your rights; move it, or add it as a folder, which is copied", name, path)
		}
	}
	return nil
}

// environment is all that the program is told. Its own folder leads PATH, since npx needs the node beside it.
func (r *run) environment(program string) []string {
	env := sandbox.Inherited()
	for name := range strings.FieldsSeq(passed) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	if path := filepath.SplitList(os.Getenv("PATH")); !slices.Contains(path, filepath.Dir(program)) {
		env = append(env, "PATH="+strings.Join(slices.Insert(path, 0, filepath.Dir(program)), string(filepath.ListSeparator)))
	}
	env = append(env, "ETERNEGO_PLUGIN="+string(r.plugin.Folder), "ETERNEGO_PLUGIN_DATA="+string(r.data), "PYTHONUNBUFFERED=1", "PYTHONUTF8=1")
	for name, value := range r.plugin.Env {
		env = append(env, name+"="+r.expand(value))
	}
	for name, value := range r.given {
		env = append(env, name+"="+value)
	}
	return env
}

// sift passes on the lines that are MCP, since one stray print would end the session.
// It hands out progress itself, so that all of it arrives in order and before the result.
func (c *child) sift(from io.Reader, to io.Writer) {
	lines, wasted := bufio.NewScanner(from), 0
	for lines.Buffer(nil, maxMessage); wasted <= maxJunk && lines.Scan(); {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		message, err := jsonrpc.DecodeMessage(line)
		if err != nil {
			wasted += len(line) + 1
			c.noteJunk(line)
			continue
		}
		wasted = 0
		var told mcp.ProgressNotificationParams
		if request, ok := message.(*jsonrpc.Request); ok && request.Method == "notifications/progress" && json.Unmarshal(request.Params, &told) == nil {
			c.run.progress(&told)
		} else if _, err := to.Write(append(line[:len(line):len(line)], '\n')); err != nil {
			return
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if wasted > maxJunk {
		c.flood = fmt.Errorf("prints without end what is not MCP, such as %q; check that its command starts an MCP server", c.junk)
	} else if errors.Is(lines.Err(), bufio.ErrTooLong) {
		c.flood = errors.New("sent a message of more than 16 MiB; ask it for less at once")
	}
}

func (c *child) noteJunk(line []byte) {
	c.mu.Lock()
	first := c.junk == "" && len(line) > 0
	if first {
		c.junk = c.quotable(line, 80)
	}
	junk := c.junk
	if c.mu.Unlock(); first {
		c.run.note(func(kept *cache) { kept.Junk = junk })
	}
}

// quotable scrubs before it cuts, or half a secret could stay. Backticks go, since they mark eternego's own cures.
func (c *child) quotable(said []byte, most int) string {
	return strings.ReplaceAll(oneLine(c.run.shelf.scrub(c.run.hide(string(said))), most), "`", "'")
}

// Write takes the program's standard error.
func (c *child) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stderr = append(c.stderr, data...); len(c.stderr) > 2*keptErrors {
		c.stderr = slices.Clone(c.stderr[len(c.stderr)-keptErrors:])
	}
	return len(data), nil
}

func (c *child) exits(within time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(within):
		return false
	}
}

func (c *child) explain(err error) error {
	if answered(err) {
		return refusal{fmt.Errorf("turned eternego down (%w)", err)}
	}
	exited := c.exits(graceTime)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.flood != nil:
		return c.flood
	case !exited:
		return fmt.Errorf("broke off the conversation (%w)", cmp.Or(err, io.EOF))
	}
	cause := fmt.Sprintf("ended (%s)", c.cmd.ProcessState)
	if said := []rune(c.quotable(c.stderr, 2*keptErrors)); len(said) > 0 {
		cause += fmt.Sprintf(", saying %q", string(said[max(0, len(said)-400):]))
	} else if c.junk != "" {
		cause += fmt.Sprintf(" after printing %q, which is not MCP", c.junk)
	}
	return errors.New(cause)
}

func (c *child) close() { c.stop() }
