package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"eternego/cmd/eternego/console"
	"eternego/home/disk"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// say prints a line of a result.
func say(format string, args ...any) { fmt.Println(console.Inert(fmt.Sprintf(format, args...))) }

// tell prints a line of progress or trouble.
func tell(format string, args ...any) {
	fmt.Fprintln(os.Stderr, console.Inert(fmt.Sprintf(format, args...)))
}

func warn(warning string) {
	if warning != "" {
		tell("Note: %s.", warning)
	}
}

// table prints rows in columns.
func table(rows [][]string) {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush() //nolint:errcheck // as below
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, console.Inert(strings.Join(row, "\t"))) // as with Println, a closed stdout ends the process
	}
	_ = columns.Flush()
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// print gives a result as JSON if that was asked for, and otherwise calls plain.
func (c *cli) print(result any, plain func()) error {
	if c.json {
		return printJSON(result)
	}
	plain()
	return nil
}

// ask reads one line from a person at the terminal.
func ask(prompt string) (string, error) {
	fmt.Fprint(os.Stderr, console.Inert(prompt))
	line, err := bufio.NewReaderSize(os.Stdin, 16).ReadString('\n')
	if err != nil {
		return "", errors.New("no answer was given")
	}
	return strings.TrimSpace(line), nil
}

// readInput returns all of stdin as text.
func readInput(limit int) (string, error) {
	data, err := readUpTo(os.Stdin, limit)
	if err != nil {
		return "", err
	}
	return disk.ExactText("stdin", data)
}

func readUpTo(stdin io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, int64(limit)+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("more than %d bytes came on stdin, which is the limit here; send less", limit)
	}
	return data, err
}

// readSecret takes a secret from stdin. At a terminal it is not shown, and lines are read until enough says so or one is empty.
func readSecret(prompt string, enough func(string) bool) (secret string, err error) {
	if !isTerminal(os.Stdin) {
		secret, err = readInput(1 << 16)
		return strings.TrimSpace(secret), err
	}
	state, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(os.Stdin.Fd()), state) //nolint:errcheck // nothing is left to do about it
	hidden := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	for {
		line, err := hidden.ReadPassword(prompt)
		if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
			return "", errors.New("nothing was entered")
		}
		if secret, prompt = strings.TrimSpace(secret+"\n"+line), "and the rest: "; line == "" || enough(secret) {
			return secret, nil
		}
	}
}

func readKey() (string, error) {
	return readSecret("API key (not shown): ", func(string) bool { return true })
}

func readPhrase() (string, error) {
	return readSecret("Her 24 words (not shown): ", func(typed string) bool {
		return len(strings.FieldsFunc(typed, func(r rune) bool { return !unicode.IsLetter(r) })) >= 24
	})
}
