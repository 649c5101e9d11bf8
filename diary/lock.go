package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"filippo.io/age"

	"eternego/home"
	"eternego/home/disk"
)

const (
	recipientFile = "diary.pub"
	unsavedLine   = "# unsaved"
)

// ErrNoPhrase is the error of a persona who has never been given a recovery phrase.
var ErrNoPhrase = errors.New("she has no recovery phrase and so no diary; give her one in the panel, under Status and Diary, or with `eternego diary new-phrase`")

// ErrUnsaved is the trouble of a persona whose newest words were offered and never confirmed.
var ErrUnsaved = errors.New("her newest 24 words may never have been saved; if you have them, give them to `eternego diary verify`, and otherwise run `eternego diary new-phrase`")

// lock is diary.pub, a file of age recipients: the public halves of the keys that open her next entry, the newest first.
// Until the person is known to have the newest words, those before them open it too.
type lock struct {
	keys    []*age.HybridRecipient
	unsaved bool
}

func lockFor(phrase Phrase) (lock, error) {
	identity, err := phrase.Identity()
	if err != nil {
		return lock{}, err
	}
	return lock{keys: []*age.HybridRecipient{identity.Recipient()}}, nil
}

func readLock(h *home.Home) (l lock, err error) {
	text, err := h.Base.ReadText(recipientFile)
	if err != nil || text == "" {
		return l, cmp.Or(err, ErrNoPhrase)
	}
	text, l.unsaved = strings.CutSuffix(strings.TrimSpace(text), unsavedLine)
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		key, err := age.ParseHybridRecipient(strings.TrimSpace(line))
		if err != nil {
			return lock{}, fmt.Errorf("%s is damaged; give her a new phrase with `eternego diary new-phrase`", h.Base.Path(recipientFile))
		}
		l.keys = append(l.keys, key)
	}
	return l, nil
}

func (l lock) String() string {
	var lines []string
	for _, key := range l.keys {
		lines = append(lines, key.String())
	}
	return strings.Join(lines, "\n")
}

func (l lock) recipients() (all []age.Recipient) {
	for _, key := range l.keys {
		all = append(all, key)
	}
	return all
}

func (l lock) sameWords(other lock) bool { return l.keys[0].String() == other.keys[0].String() }

func (l lock) store(h *home.Home) error {
	text := l.String() + "\n"
	if l.unsaved {
		text += unsavedLine + "\n"
	}
	return h.Base.Write(recipientFile, []byte(text))
}

// takeUp writes a full entry under l, and then stores l. The warning is of an entry whose copy was not made.
func (l lock) takeUp(ctx context.Context, h *home.Home) (warning string, err error) {
	w, err := writerFor(h, l)
	if err != nil {
		return "", err
	}
	entry, err := w.writeAndCopy(ctx, true)
	if entry.File == "" {
		return "", err
	}
	if err != nil {
		warning = err.Error()
	}
	if err := l.store(h); err != nil {
		return "", errors.Join(err, w.remove(entry.File)) // nobody may have its words
	}
	return warning, nil
}

// remove deletes an entry and its copy.
func (w *writer) remove(file string) error {
	if w.config.DiaryCopy != "" {
		_ = disk.Folder(w.config.DiaryCopy).Sub(w.home.ID).Remove(file) // her status tells of a folder that is not there
	}
	return w.folder.Remove(file)
}

// Lock has her future entries open with phrase. The machine keeps only the public half of its key.
func Lock(h *home.Home, phrase Phrase) error {
	l, err := lockFor(phrase)
	if err != nil {
		return err
	}
	return l.store(h)
}

// Rekey gives her a new phrase, and a full entry under it. If it is only offered,
// her earlier words go on opening all that she writes until Confirm.
func Rekey(ctx context.Context, h *home.Home, offered bool) (phrase Phrase, warning string, err error) {
	if phrase, err = newPhrase(); err != nil {
		return "", "", err
	}
	l, err := lockFor(phrase)
	if err != nil {
		return "", "", err
	}
	if l.unsaved = offered; offered {
		before, _ := readLock(h) // she may have none, or a damaged one
		l.keys = slices.Concat(l.keys, before.keys)
	}
	if warning, err = l.takeUp(ctx, h); err != nil {
		return "", "", err
	}
	return phrase, warning, nil
}

// ErrOtherPhrase is the error of confirming words that are not her newest.
var ErrOtherPhrase = errors.New("those are not her newest words; if these are lost, run `eternego diary new-phrase`")

// Confirm is told that the person has her newest words. From now on they alone open what she writes.
func Confirm(ctx context.Context, h *home.Home, phrase Phrase) (warning string, err error) {
	offered, err := readLock(h)
	saved, unusable := lockFor(phrase)
	switch {
	case err != nil || unusable != nil:
		return "", cmp.Or(err, unusable)
	case !saved.sameWords(offered):
		return "", ErrOtherPhrase
	case len(offered.keys) == 1:
		return "", saved.store(h)
	}
	interim := readLedger(h)
	// With a warning, the copy may have no other entry that these words open.
	if warning, err = saved.takeUp(ctx, h); err != nil || warning != "" || interim.Recipient != offered.String() || interim.Last.Entry != interim.Full.Entry {
		return warning, err
	}
	w, err := writerFor(h, saved)
	if err != nil {
		return "", err
	}
	return "", w.remove(interim.Full.fileName()) // words that are replaced may have leaked
}

// KeepLock gives to the lock that from has, if that is of other words than its own, and reports whether it was.
func KeepLock(from, to *home.Home) (other bool, err error) {
	kept, unreadable := readLock(from)
	given, err := readLock(to)
	if unreadable != nil || err != nil || kept.sameWords(given) {
		return false, err
	}
	return true, kept.store(to)
}

// Locked reports whether she has a recovery phrase.
func Locked(h *home.Home) bool {
	_, err := os.Stat(h.Base.Path(recipientFile))
	return err == nil
}

// PhraseTrouble returns ErrNoPhrase, ErrUnsaved or nil.
func PhraseTrouble(h *home.Home) error {
	if !Locked(h) {
		return ErrNoPhrase
	}
	if text, _ := h.Base.ReadText(recipientFile); strings.Contains(text, unsavedLine) { // her next entry tells of one that cannot be read
		return ErrUnsaved
	}
	return nil
}
