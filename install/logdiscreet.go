package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"eternego/home"
	"eternego/organs"
)

// discreet is the one way into the log. It folds repeats, and keeps out secrets and what a server quoted.
type discreet struct {
	slog.Handler
	root    home.Root
	persona string // whose lines these are, if anyone's
	folds   *folds
	file    io.Closer
}

func discreetly(root home.Root, to slog.Handler, file io.Closer) (*slog.Logger, io.Closer) {
	d := discreet{Handler: to, root: root, folds: &folds{open: map[string]*fold{}}, file: file}
	return slog.New(d), d
}

// Close writes the repeats that are held back, and closes the log.
func (d discreet) Close() error {
	d.folds.close()
	return d.file.Close()
}

func (d discreet) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, a := range attrs {
		if a.Key == "persona" {
			d.persona = a.Value.String()
		}
	}
	d.Handler = d.Handler.WithAttrs(attrs)
	return d
}

func (d discreet) WithGroup(name string) slog.Handler {
	d.Handler = d.Handler.WithGroup(name)
	return d
}

func rewritten(r slog.Record, change func(slog.Value) slog.Value) slog.Record {
	fresh := slog.NewRecord(r.Time, r.Level, r.Message, r.PC)
	r.Attrs(func(a slog.Attr) bool {
		fresh.AddAttrs(slog.Attr{Key: a.Key, Value: change(a.Value.Resolve())})
		return true
	})
	return fresh
}

// unquoted leaves out a model's or its server's own words, which may repeat what was said to her, unless the log is for debugging.
func (d discreet) unquoted(ctx context.Context, r slog.Record) slog.Record {
	return rewritten(r, func(v slog.Value) slog.Value {
		err, _ := v.Any().(error)
		fault, ok := errors.AsType[*organs.Fault](err)
		if !ok || d.Enabled(ctx, slog.LevelDebug) {
			return v
		}
		text := err.Error()
		for _, quote := range fault.Quotes {
			text = strings.ReplaceAll(text, "("+quote+")", "(…)")
		}
		return slog.StringValue(text)
	})
}

func (d discreet) scrubbed(r slog.Record) slog.Record {
	token, _ := d.root.Token() // one that cannot be read was never in use
	scrub := d.root.SecretsOf(d.persona).Scrubber(token)
	r.Message = scrub(r.Message)
	return rewritten(r, func(v slog.Value) slog.Value {
		if v.Kind() != slog.KindString && v.Kind() != slog.KindAny {
			return v
		}
		return slog.StringValue(scrub(fmt.Sprint(v.Any())))
	})
}
