package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/disk"
	"eternego/organs/media"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
)

// attach uploads each file of this machine that the message names with an @, and takes that @ away so that she does not look for it again.
func (c *cli) attach(ctx context.Context, daemon client.Client, talk *api.Talk) error {
	var paths []string
	for _, reference := range slices.Backward(cycle.References(talk.Message)) {
		if path := findFile(reference.Targets, fs.FileMode.IsRegular); path != "" {
			talk.Message, paths = talk.Message[:reference.At]+talk.Message[reference.At+1:], slices.Insert(paths, 0, path)
		} else if _, elsewhere := remote(); elsewhere {
			if folder := findFile(reference.Targets, fs.FileMode.IsDir); folder != "" {
				warn(folder + " is a folder on this machine, which she cannot see from hers; name each file with an @")
			}
		}
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if info, unknown := file.Stat(); unknown == nil && info.Size() > home.MaxMedia {
			err = home.ErrTooLarge
		} else {
			err = c.upload(ctx, daemon, talk, filepath.Base(path), file)
		}
		if _ = file.Close(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (c *cli) upload(ctx context.Context, daemon client.Client, talk *api.Talk, name string, content io.Reader) error {
	kept, err := daemon.Keep(ctx, c.persona, name, content)
	talk.Files = append(talk.Files, kept.Name)
	return err
}

// findFile returns the first of names that is of that kind.
func findFile(names []string, kind func(fs.FileMode) bool) string {
	for _, name := range names {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			if user, err := os.UserHomeDir(); err == nil {
				name = filepath.Join(user, rest)
			}
		}
		if info, err := os.Stat(name); err == nil && kind(info.Mode()) {
			return name
		}
	}
	return ""
}

// piped reads all of stdin: as text if it is that, and otherwise as the bytes of a file.
func piped() (text string, file []byte, err error) {
	input := bufio.NewReaderSize(os.Stdin, media.Head)
	head, _ := input.Peek(media.Head) // a short input is shorter
	isText, limit := media.Type(head) == media.Text, home.MaxMedia
	if isText {
		limit = persona.MaxAttached
	}
	data, err := readUpTo(input, limit)
	if !isText || err != nil {
		return "", data, err
	}
	if _, lossy := disk.ExactText("stdin", data); lossy != nil { // a diff or a log with one such byte is still worth reading
		warn(lossy.Error() + ", or name the file with an @, since she gets such letters as \uFFFD")
	}
	return disk.Text(data), nil, nil
}

// whereIs says where the person finds a file that she has sent: on this machine, or at the daemon's address.
func whereIs(persona string, file *cycle.SentFile) string {
	if far, ok := remote(); ok {
		return far.URL + api.MediaURL(persona, file.Name)
	}
	return file.Path
}
