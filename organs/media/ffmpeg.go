package media

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"eternego/home/prose"
)

// findFFmpeg also looks where Homebrew and MacPorts put it, which a service's PATH leaves out.
func findFFmpeg() string {
	for _, name := range []string{"ffmpeg", "/opt/homebrew/bin/ffmpeg", "/opt/local/bin/ffmpeg"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// ffmpeg converts data as the output options say, and has use read the result as it comes.
// The program is confined, gets none of the daemon's environment, and may open no address.
func (f fitted) ffmpeg(ctx context.Context, kind string, data []byte, use func(io.Reader) error, output ...string) error {
	program := findFFmpeg()
	if program == "" {
		return unfit("that file (%s) has to be converted or cut, which takes ffmpeg; install it, or send %s", kind, instead(kind))
	}
	input, err := os.CreateTemp("", "eternego-") // some formats cannot be read from a pipe
	if err == nil {
		defer os.Remove(input.Name()) //nolint:errcheck // it is private, and the system clears that folder
		_, err = input.Write(data)
		err = errors.Join(err, input.Close())
	}
	if err != nil {
		return unfit("the file could not be handed to ffmpeg (%v); free some disk space", err)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, program, slices.Concat(
		[]string{"-nostdin", "-v", "error", "-protocol_whitelist", "file", "-max_pixels", strconv.Itoa(maxPixels), "-f", formatOf(kind).demuxer, "-i", "file:" + input.Name()},
		output, []string{"-map_metadata", "-1", "pipe:1"})...)
	var said lastWrite
	command.Env, command.Stderr = []string{"PATH=" + os.Getenv("PATH")}, &said
	result, err := command.StdoutPipe()
	var end func()
	if err == nil {
		end, err = f.confine(command, input.Name())
	}
	if err == nil {
		defer end()
		if failed := use(result); failed != nil {
			stop()
			_ = command.Wait() // it was killed
			return failed
		}
		err = command.Wait()
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		cause := strings.TrimSpace(strings.ReplaceAll(string(said), "file:"+input.Name()+":", ""))
		return unfit("this machine's ffmpeg cannot read that file (%s; %v; %.200s); send it as %s", kind, err, prose.Line(cause), instead(kind))
	}
	return nil
}

// lastWrite keeps only the latest of a program's complaints, of which there may be no end.
type lastWrite []byte

func (l *lastWrite) Write(data []byte) (int, error) {
	*l = append((*l)[:0], data...)
	return len(data), nil
}

func instead(kind string) string {
	if IsPicture(kind) {
		return "JPEG or PNG"
	}
	return "WAV or MP3"
}

// convert is ffmpeg for a result that is wanted whole.
func (f fitted) convert(ctx context.Context, kind string, data []byte, output ...string) ([]byte, error) {
	brief, done := context.WithTimeout(ctx, 2*time.Minute)
	defer done()
	var out bytes.Buffer
	err := f.ffmpeg(brief, kind, data, func(result io.Reader) error {
		_, err := out.ReadFrom(result)
		return err
	}, output...)
	if brief.Err() != nil && ctx.Err() == nil {
		err = unfit("ffmpeg took over two minutes on that file (%s); send it as %s", kind, instead(kind))
	}
	return out.Bytes(), err
}
