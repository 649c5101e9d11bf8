package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"eternego/diary"
	"eternego/home/disk"
	"eternego/home/python"
	"eternego/panel/api"
	"eternego/panel/client"
)

func (c *cli) restore() *cobra.Command {
	var mind modelFlags
	var replace bool
	var night, id string
	cmd := command("restore PATH", "Bring a persona back from her diary and her 24 words", 1, 1, func(ctx context.Context, args []string) error {
		old, err := pythonDiary(args[0], id, night)
		if err != nil {
			return err
		}
		typed, err := readPhrase()
		if err == nil && mind.keyOnStdin {
			typed, mind.APIKey, err = keyAfter(typed)
		}
		if err != nil {
			return err
		}
		phrase, err := diary.ParsePhrase(typed)
		if err != nil {
			return err
		}
		files := []string{old.Path}
		if old.Path == "" {
			chosen, err := diary.Choose(ctx, args[0], night, phrase) // so that only the files of one night are sent
			if err != nil {
				return err
			}
			files = chosen.Files
		}
		fields := map[string]string{
			"phrase": string(phrase), "id": old.ID, "replace": strconv.FormatBool(replace),
			"model": mind.Model.Model, "provider": mind.Provider, "url": mind.URL, "api_key": mind.APIKey,
		}
		var back api.Restored
		err = c.use(ctx, func(daemon client.Client) (err error) {
			back, err = daemon.Restore(ctx, fields, files)
			return err
		})
		if err != nil {
			return err
		}
		for _, note := range back.Notes {
			warn(note)
		}
		her := back.Persona
		return c.print(map[string]string{"id": her.ID, "name": her.Name}, func() { say("%s is back, as she was on %s.", her.Name, clock(back.Night)) })
	})
	cmd.Long = cmd.Short + ".\n\nPATH is a diary folder, one of its files, or a .diary of the Python Eternego.\nThe words come from stdin or a hidden prompt; with --key-stdin, the key is the line after them.\nThe model flags replace a Mind that is not on this machine."
	mind.add(cmd)
	cmd.Flags().BoolVar(&replace, "replace", false, "if she already lives here, move her present home aside")
	cmd.Flags().StringVar(&night, "night", "", "restore her as she was at the end of this day, such as 2027-01-31")
	cmd.Flags().StringVar(&id, "id", "", "her id, if the name of a Python Eternego .diary has lost it")
	return cmd
}

// pythonDiary returns the Python Eternego diary at path, or a zero one if that is
// not what path holds. At a terminal it asks for an id that the name has lost.
func pythonDiary(path, id, day string) (python.Diary, error) {
	if !python.HoldsDiary(path) {
		return python.Diary{}, nil
	}
	found, err := python.FindDiary(path, id, day)
	if !errors.Is(err, python.ErrNoID) || !isTerminal(os.Stdin) {
		return found, err
	}
	tell("This diary opens only with her id, which its name has lost. It is the name of her folder in ~/.eternego/personas on her old machine.")
	if id, err = ask("Her id: "); err != nil {
		return found, err
	}
	return python.FindDiary(path, id, day)
}

// keyAfter takes the key from the last line of piped input, or asks for it.
func keyAfter(typed string) (phrase, key string, err error) {
	if isTerminal(os.Stdin) {
		key, err = readKey()
		return typed, key, err
	}
	at := max(0, strings.LastIndexByte(typed, '\n'))
	return typed[:at], strings.TrimSpace(typed[at:]), nil
}

func describeEntry(entry diary.Entry) []string {
	kind := "night"
	if entry.Full {
		kind = "full"
	}
	return []string{clock(entry.Time), kind, humanize.Bytes(uint64(entry.Size)), entry.File}
}

func (c *cli) diary() *cobra.Command {
	return group("diary", "Write, check and export her diary",
		c.herCommand("write", "Write an entry now", func(ctx context.Context) error {
			var entry diary.Entry
			if err := c.post(ctx, c.hers("/diary/write"), nil, &entry); err != nil {
				return err
			}
			warn(entry.Warning)
			return c.print(entry, func() { table([][]string{describeEntry(entry)}) })
		}),
		c.herCommand("list", "List the entries", c.listDiary),
		c.herCommand("verify", "Read every entry to its end, with her 24 words from stdin", c.verifyDiary),
		c.export(),
		c.herCommand("key", "Print the age identity of the 24 words on stdin", c.diaryKey),
		c.herCommand("new-phrase", "Give her 24 new words, in place of lost ones", func(ctx context.Context) error {
			var fresh api.Phrase
			if err := c.post(ctx, c.hers("/diary/new-phrase?offer=true"), nil, &fresh); err != nil {
				return err
			}
			warn(fresh.Warning)
			return c.handOver(ctx, c.hers(""), fresh.RecoveryPhrase, fresh, "", "Entries written before now still open with her old words, and only with those.")
		}))
}

func (c *cli) listDiary(ctx context.Context) error {
	var hers api.Diary
	if err := c.get(ctx, c.hers("/diary"), &hers); err != nil {
		return err
	}
	return c.print(hers.Entries, func() {
		tell("In %s:", hers.Folder)
		var rows [][]string
		for _, entry := range hers.Entries {
			rows = append(rows, describeEntry(entry))
		}
		table(rows)
	})
}

func (c *cli) verifyDiary(ctx context.Context) error {
	typed, err := readPhrase()
	if err != nil {
		return err
	}
	var verdicts []diary.Verdict
	if err := c.post(ctx, c.hers("/diary/verify"), api.Phrase{RecoveryPhrase: typed}, &verdicts); err != nil {
		return err
	}
	var rows [][]string
	for _, verdict := range verdicts {
		if rows = append(rows, []string{verdict.File, cmp.Or(verdict.Problem, "ok")}); !verdict.OK && !verdict.Earlier {
			err = errors.New("some entries cannot be restored with these words; `eternego diary write` adds a sound one")
		}
	}
	return errors.Join(c.print(verdicts, func() { table(rows) }), err)
}

func (c *cli) diaryKey(context.Context) error {
	typed, err := readPhrase()
	if err != nil {
		return err
	}
	phrase, err := diary.ParsePhrase(typed)
	if err != nil {
		return err
	}
	identity, err := phrase.Identity()
	if err != nil {
		return err
	}
	return c.print(map[string]string{"identity": identity.String()}, func() { say("%s", identity) })
}

func (c *cli) export() *cobra.Command {
	var path string
	var workspace bool
	var cmd *cobra.Command
	cmd = c.herCommand("export", "Write her as one file that her 24 words open", func(ctx context.Context) error {
		if path == "" {
			return misuse{errors.New("say where to with -o FILE")}
		}
		if !cmd.Flags().Changed("workspace") && isTerminal(os.Stdin) {
			typed, err := ask("Take her workspace along too? [y/N]: ")
			if err != nil {
				return err
			}
			workspace = strings.HasPrefix(strings.ToLower(typed), "y")
		}
		err := c.download(ctx, c.hers(fmt.Sprint("/export?workspace=", workspace)), path)
		if info, missing := os.Stat(path); err != nil || missing != nil || !info.Mode().IsRegular() {
			return err // stdout may be where she went
		}
		return c.print(map[string]string{"file": path}, func() { tell("She is in %s.", path) })
	})
	cmd.Flags().StringVarP(&path, "output", "o", "", "the file to write; - is stdout")
	cmd.Flags().BoolVar(&workspace, "workspace", false, "take her workspace along")
	return cmd
}

// save puts content in the file that path leads to, whole or not at all; a pipe, a device or - is simply written to.
func save(path string, content io.Reader) error {
	fill := func(file *os.File) error {
		_, err := io.Copy(file, content)
		return err
	}
	if path == "-" {
		return fill(os.Stdout)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(fill(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return disk.Folder(filepath.Dir(path)).Fill(filepath.Base(path), fill)
}
