package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
)

const (
	ollamaFolder = "ollama"
	ollamaDraft  = "ollama.partial"
)

// asset names the archive of a release that holds Ollama for this system, with no installer around it.
func asset() string {
	switch runtime.GOOS {
	case "darwin":
		return "ollama-darwin.tgz"
	case "windows":
		return "ollama-windows-" + runtime.GOARCH + ".zip"
	default:
		return "ollama-linux-" + runtime.GOARCH + ".tar.zst"
	}
}

// download puts Ollama in its folder whole or not at all.
func (m Machine) download(ctx context.Context, progress Progress) error {
	from := shelf{m.Release, "check the connection and the free disk space, or install Ollama from ollama.com"}
	sums, err := from.read(ctx, "sha256sum.txt")
	if err != nil {
		return err
	}
	want := checksums(sums)[asset()]
	if want == "" {
		return fmt.Errorf("the release at %s has no %s; install Ollama from ollama.com, and try again", m.Release, asset())
	}
	draft := m.Root.Sub(ollamaDraft)
	if err := errors.Join(m.Root.Remove(ollamaDraft), draft.Make()); err != nil {
		return err
	}
	defer m.Root.Remove(ollamaDraft) //nolint:errcheck // the next download removes it
	unpacked, err := from.take(ctx, parcel{"Ollama", asset(), want, 16 << 30}, draft, progress)
	if err != nil {
		return err
	}
	if err := m.Root.Remove(ollamaFolder); err != nil {
		return err
	}
	return os.Rename(string(unpacked), m.Root.Path(ollamaFolder))
}
