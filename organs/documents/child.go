package documents

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"eternego/home/disk"
	"eternego/organs/documents/extract"
)

const (
	childFlag   = "--document-child"
	childTime   = 5 * time.Minute
	childMemory = 1 << 30
	childOutput = 2 * extract.MaxText // JSON escapes some of it

	exitMemory, exitTime = 11, 12
)

// job is what one child does: read its standard input, or draw some pages of it.
type job struct {
	Table    bool
	Compiled string
	Draw     []int
	Time     time.Duration
	Memory   uint64
}

// outcome is what a child writes to its standard output.
type outcome struct {
	Document *extract.Document `json:",omitempty"`
	Pictures [][]byte          `json:",omitempty"`
	Refusal  extract.Refusal   `json:",omitempty"`
}

// Any program that links this package can be its own child, a test too, and none can forget to allow for it.
func init() {
	if len(os.Args) == 3 && os.Args[1] == childFlag {
		if err := work(os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func work(order string) error {
	var j job
	info, err := os.Stdin.Stat()
	if err := errors.Join(err, json.Unmarshal([]byte(order), &j)); err != nil {
		return err
	}
	go j.watch()
	var done outcome
	file := extract.File{SectionReader: io.NewSectionReader(os.Stdin, 0, info.Size()), Table: j.Table, Compiled: j.Compiled}
	if j.Draw != nil {
		done.Pictures, err = extract.Render(file, j.Draw)
	} else {
		done.Document, err = extract.Read(file)
	}
	done.Refusal, _ = errors.AsType[extract.Refusal](err) // there is no other kind
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	return out.Encode(done)
}

// watch ends the child at its limits, in the same way on every system, and also when the daemon is gone.
func (j job) watch() {
	debug.SetMemoryLimit(int64(j.Memory / 4 * 3))
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for began := time.Now(); time.Since(began) < j.Time; time.Sleep(20 * time.Millisecond) {
		if metrics.Read(held); held[0].Value.Uint64()-held[1].Value.Uint64() > j.Memory {
			os.Exit(exitMemory)
		}
	}
	os.Exit(exitTime)
}

// bounded keeps what a child writes, and fails it when that is too much.
type bounded struct {
	kept bytes.Buffer
	full bool
}

func (b *bounded) Write(data []byte) (int, error) {
	if b.full = b.kept.Len()+len(data) > childOutput; b.full {
		return 0, extract.ErrTooLong
	}
	return b.kept.Write(data)
}

// run has a child do a job on file, and returns what it wrote. The child has no environment, and no other file is opened for it.
func (r *Reader) run(ctx context.Context, file *os.File, j job) ([]byte, error) {
	select {
	case r.children <- struct{}{}:
		defer func() { <-r.children }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	program, err := disk.Self()
	if err != nil {
		return nil, err
	}
	j.Time, j.Memory = r.time, r.memory
	order, _ := json.Marshal(j) // it holds only plain values
	limited, cancel := context.WithTimeout(ctx, j.Time+time.Minute)
	defer cancel()
	var out bounded
	child := exec.CommandContext(limited, program, childFlag, string(order))
	child.Env, child.Stdin, child.Stdout = []string{}, file, &out
	err = child.Run()
	switch code := child.ProcessState.ExitCode(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case out.full:
		return nil, extract.ErrTooLong
	case code == exitTime || limited.Err() != nil:
		return nil, extract.Refusal("takes more than 5 minutes to read; split it, or save only the part that matters")
	case code == exitMemory:
		return nil, extract.Refusal("takes more than 1 GiB of memory to read; split it, or save only the part that matters")
	case child.ProcessState == nil:
		return nil, fmt.Errorf("the process that reads documents does not start (%w); restart eternego", err)
	case err != nil:
		return nil, extract.Refusal("made its reader fail (" + err.Error() + "); open it and save a new copy, or print it to a PDF")
	}
	return out.kept.Bytes(), nil
}

func decode(data []byte) (done outcome, err error) {
	if err = json.Unmarshal(data, &done); err == nil && done.Refusal != "" {
		err = done.Refusal
	}
	return done, err
}
