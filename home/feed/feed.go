// Package feed reads old conversations as other programs saved them. It holds
// one conversation in memory at a time, however large the file.
package feed

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"eternego/home/life"
	"eternego/home/prose"
)

// Limits, in bytes.
const (
	maxUnpacked = 64 << 30 // of what is read from one zip
	maxEntry    = 64 << 20 // of one conversation, line or file of notes
	maxText     = 1 << 20  // of one message; a longer one becomes several
	maxName     = 200
)

// ErrUnreadable is what every fault in a file is.
var ErrUnreadable = errors.New("the file cannot be fed")

type fault struct{ error }

func (fault) Is(target error) bool { return target == ErrUnreadable }

func faultf(format string, args ...any) error { return fault{fmt.Errorf(format, args...)} }

// Reader passes on the messages of files.
type Reader struct {
	Zone *time.Location // of times that name none
	// Each gets every message, a conversation's together and in order. Its Key is the same
	// whenever it is read, and is shared by messages that are alike in everything. An error
	// from Each ends the reading and is returned as it is.
	Each func(life.Message) error
}

// File reads a file, whose content says what it is.
func (r Reader) File(at string) error {
	file, err := os.Open(at)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var magic [2]byte
	if _, _ = file.ReadAt(magic[:], 0); string(magic[:]) == "PK" { // what is shorter is no zip
		return r.zip(filepath.Base(at), file, info.Size())
	}
	return r.text(filepath.Base(at), filepath.Base(at), info.ModTime(), file)
}

// text reads the file called name, which errors call label.
func (r Reader) text(label, name string, changed time.Time, from io.Reader) error {
	if isNotes(name) {
		return r.notes(label, name, changed, from)
	}
	return r.entries(label, from)
}

func (r Reader) zip(label string, from io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(from, size)
	if err != nil {
		return damaged(label, err)
	}
	names, err := choose(label, archive)
	if err != nil {
		return err
	}
	room := int64(maxUnpacked)
	for _, name := range names {
		info, err := fs.Stat(archive, name)
		if err != nil {
			return damaged(label, err)
		}
		if room -= info.Size(); room < 0 || info.Size() < 0 {
			return faultf("%s unpacks to more than 64 GiB, which is the limit; unpack it and feed its files one by one", label)
		}
		file, err := archive.Open(name)
		if err != nil {
			return damaged(label, err)
		}
		if err := errors.Join(r.text(path.Join(label, name), name, info.ModTime(), file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func damaged(label string, cause error) error {
	return faultf("%s is cut short or damaged (%w); download or copy it again", label, cause)
}

// pass hands on m, unless it is blank. Its key starts with its time, so that
// the keys of a conversation lie together in the record's index; within is
// whatever else tells it from a message in the same words.
func (r Reader) pass(m life.Message, within string) error {
	m.Seq, m.Name, m.Attached = life.Aside, prose.HeadBytes(prose.Line(m.Name), maxName), prose.HeadBytes(m.Attached, maxText)
	if m.Origin == "" {
		if m.Origin = life.FromPersona; m.Role == life.Person {
			m.Origin = life.FromPerson
		}
	}
	when := max(0, m.Time.Unix())
	if m.Role == life.Note { // its time may be only when its file was last saved
		when = 0
	}
	for rest := strings.TrimSpace(m.Text); rest != ""; m.Attached = "" {
		m.Text = prose.HeadBytes(rest, maxText)
		rest = rest[len(m.Text):]
		m.Key = fmt.Sprintf("%s%09x%s", life.FedPrefix, when, digest(8, within, string(m.Role), m.Name, m.Text))
		if err := r.Each(m); err != nil {
			return err
		}
	}
	return nil
}

// digest is the same for texts that differ only in how their accents are encoded.
func digest(size int, parts ...string) string {
	sum := sha256.Sum256(norm.NFC.Bytes([]byte(strings.Join(parts, "\x00"))))
	return fmt.Sprintf("%x", sum[:size])
}
