// Command bench measures what a persona costs and how fast she is, through the
// built binary and a scripted model that answers at once. With -eval it scores
// a real model instead.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"eternego/panel/api"
)

// bench is one run's settings.
type bench struct {
	ctx       context.Context
	binary    string
	recall    string
	embedding api.Model
	mind      api.Model // that is scored
	bySchema  bool
	each      bool // of a sweep is printed, and not only its slowest
	missed    int
}

func main() {
	if os.Getenv(floorVariable) != "" {
		floorServer()
	}
	ctx, done := signal.NotifyContext(context.Background(), os.Interrupt)
	b := &bench{ctx: ctx}
	flag.StringVar(&b.binary, "binary", "bin/eternego", "the eternego to measure")
	flag.StringVar(&b.recall, "recall", "", "a folder of *.messages.jsonl and *.questions.jsonl to score recall on")
	flag.StringVar(&b.embedding.Model, "embed-model", "", "an embedding model on Ollama, to score recall with too")
	flag.StringVar(&b.embedding.URL, "embed-url", "", "the address of that Ollama")
	only := flag.String("only", "", "the parts or scenarios to run, with commas between; if empty, all but the parts idle, tenfold, bigboard and forget")
	flag.BoolVar(&b.each, "each", false, "print every page, route, command and tool that is timed, and not only the slowest")
	eval := flag.Bool("eval", false, "play the scenarios on a real model; its key, if any, is in "+keyVariable)
	flag.StringVar(&b.mind.Model, "model", "", "the model for -eval")
	flag.StringVar(&b.mind.Provider, "provider", "", "its provider")
	flag.StringVar(&b.mind.URL, "url", "", "its URL")
	flag.BoolVar(&b.bySchema, "by-schema", false, "have it call tools by constrained output")
	flag.Parse()
	run := b.measure
	if *eval {
		run = b.eval
	}
	found, err := exec.LookPath(b.binary)
	if err == nil {
		b.binary, err = filepath.Abs(found)
	}
	if err == nil {
		err = run(strings.Fields(strings.ReplaceAll(*only, ",", " ")))
	}
	if done(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) measure(only []string) error {
	fmt.Printf("%-76s %12s %12s %12s\n", "Figure", "Measured", "Floor", "Target")
	usual, long := b.parts()
	for i, part := range slices.Concat(usual, long) {
		if len(only) == 0 && i < len(usual) || slices.Contains(only, part.name) {
			if err := part.run(); err != nil {
				return err
			}
		}
	}
	fmt.Printf("%d figures miss their targets\n", b.missed)
	return nil
}

type part struct {
	name string
	run  func() error
}

// parts returns those of a whole run, and those that are so long that they run only by name.
func (b *bench) parts() (usual, long []part) {
	usual = []part{
		{"cost", b.cost}, {"speed", b.speed}, {"channels", b.channels}, {"long", b.long}, {"start", b.start}, {"crowd", b.crowd}, {"diary", b.diary},
		{"recall", b.recallScore}, {"archive", b.archive}, {"plugins", b.plugins}, {"board", func() error { return b.board(10_000) }},
		{"dashboards", b.dashboards}, {"new", func() error { return b.hoard(0) }}, {"hoard", func() error { return b.hoard(1) }}, {"documents", b.documents},
	}
	return usual, []part{
		{"idle", b.idle}, {"tenfold", func() error { return b.hoard(10) }}, {"bigboard", func() error { return b.board(100_000) }}, {"forget", b.forget},
	}
}

// figure is one row. A target or floor of 0 is none.
type figure struct {
	name, unit           string
	value, floor, target float64
	higherIsBetter       bool
}

func (f figure) misses() bool {
	return f.target != 0 && f.value != f.target && (f.value > f.target) != f.higherIsBetter
}

func (b *bench) report(figures ...figure) {
	for _, f := range figures {
		cell := func(value float64) string {
			return strings.TrimSpace(strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + f.unit)
		}
		optional := func(value float64) string {
			if value == 0 {
				return ""
			}
			return cell(value)
		}
		verdict := ""
		if f.misses() {
			verdict = "  MISSED"
			b.missed++
		}
		fmt.Printf("%-76s %12s %12s %12s%s\n", f.name, cell(f.value), optional(f.floor), optional(f.target), verdict)
	}
}

// median runs work n times and returns the median of its times, in milliseconds.
func median(n int, work func(i int) error) (float64, error) {
	times := make([]time.Duration, n)
	for i := range times {
		began := time.Now()
		if err := work(i); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	return middle(times), nil
}

func middle(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond)
}
