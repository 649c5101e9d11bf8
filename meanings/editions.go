package meanings

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/refusal"
)

// How an edition came to be. The first four are also what a proposal is.
const (
	Learned    = "learned"
	Revised    = "revised"
	Evolved    = "evolved"
	RolledBack = "rolled back"
	Written    = "written" // by the person, as are the next two
	Edited     = "edited"
	Reverted   = "reverted"
	Supplied   = "supplied" // built in, or a skill
)

// Current is an instruction with its text as it is now, and that text's place in her record.
type Current struct {
	Entry
	Document
	Edition life.Edition
}

// Open reads an entry, and puts its wording on record if it is new.
func (c *Catalogue) Open(e Entry) (Current, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, err := c.current(e)
	if err != nil || now.Edition.ID != 0 {
		return now, err
	}
	err = c.home.Life.Write(func(tx *life.Tx) error { return publish(tx, &now.Edition, now.Steps) })
	return now, err
}

// current returns an Edition with no ID for a wording that is not on record. Nothing
// but her own changes is known to be hers, so any other new wording of a file is the person's.
func (c *Catalogue) current(e Entry) (now Current, err error) {
	now.Entry = e
	if now.Document, err = e.Read(); err != nil {
		return now, err
	}
	latest, err := c.home.Life.LatestEdition(e.Name)
	if now.Edition = latest; err != nil || latest.Text == now.Text {
		now.Edition.Hers = latest.Hers && e.Source == Own
		return now, err
	}
	now.Edition = life.Edition{Name: e.Name, Intention: e.Intention, Text: now.Text, Cause: Edited}
	switch _, before := parse(e.place, latest.Text); {
	case e.Source != Own:
		now.Edition.Cause = Supplied
	case latest.ID != 0 && before.With(before.Steps) == now.With(now.Steps): // it was only saved again
		now.Edition = latest
	case latest.ID != 0:
	case c.Lesson(e) != "": // she learned it before editions were kept
		now.Edition.Cause, now.Edition.Hers = Learned, true
	default:
		now.Edition.Cause = Written
	}
	return now, nil
}

// publish stores an edition, which overtakes whatever was proposed in place of an earlier one.
func publish(tx *life.Tx, edition *life.Edition, steps string) error {
	sum := sha256.Sum256([]byte(steps))
	if err := tx.Publish(edition, hex.EncodeToString(sum[:6])); err != nil {
		return err
	}
	return tx.Overtake(edition.Name)
}

// Keep puts on record each file in her meanings/ that has changed, so that the next edit loses nothing.
func (c *Catalogue) Keep() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	files := c.files(false)
	if slices.Equal(files, c.kept) {
		return nil
	}
	known, names := map[*Instruction]bool{}, map[string]bool{}
	for _, file := range c.kept {
		known[file] = true
	}
	var fresh []Current
	for _, file := range files {
		if file.broken || names[file.Name] {
			continue
		}
		if names[file.Name] = true; known[file] {
			continue
		}
		if latest, err := c.home.Life.LatestEdition(file.Name); err == nil && sha256.Sum256([]byte(latest.Text)) == file.sum {
			continue // as for nearly all after a start, so none is read twice
		}
		now, err := c.current(Entry{Instruction: file, Source: Own, shelf: &c.own})
		if err != nil {
			return err
		}
		if now.Edition.ID == 0 {
			fresh = append(fresh, now)
		}
	}
	if len(fresh) > 0 {
		err := c.home.Life.Write(func(tx *life.Tx) (err error) {
			for i := 0; err == nil && i < len(fresh); i++ {
				err = publish(tx, &fresh[i].Edition, fresh[i].Steps)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	c.kept = files
	return nil
}

// Lesson returns the lesson that she drew an instruction from, or "".
func (c *Catalogue) Lesson(e Entry) string {
	if e.Source != Own {
		return ""
	}
	text, _ := c.home.Files.ReadText("lessons/" + e.place) // most have none
	if text == "" {
		return ""
	}
	if lesson, doc := parse(e.place, text); lesson.Name == e.Name {
		return doc.Steps
	}
	return ""
}

// change is a new wording for her meanings/.
type change struct {
	life.Edition        // its Text, Cause, Hers and Trial
	over         Entry  // what it replaces, if anything
	lesson       string // behind a new instruction
	also         func(*life.Tx) error
}

// write puts a wording into her own file, or into a new one, and then on record. A built-in
// instruction or a skill is never written to: her file overrides it. It returns the Name.
func (c *Catalogue) write(ch change) (string, error) {
	instruction, doc := parse("", ch.Text)
	switch {
	case len(ch.Text) > MaxSize || strings.ContainsRune(ch.Text, 0):
		return "", refusal.New(refusal.ErrInvalid, "an instruction is plain text of at most 1 MiB; shorten it, or save it as UTF-8")
	case instruction.Name == "":
		return "", refusal.New(refusal.ErrInvalid, "the text does not say what it is for; begin it with a heading, such as `# Watering the plants`")
	case instruction.Problem != "":
		return "", refusal.New(refusal.ErrInvalid, "%s", instruction.Problem)
	case doc.Steps == "":
		return "", refusal.New(refusal.ErrInvalid, "the instruction has no steps; write them below its heading")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	place := c.freePlace(instruction.Name)
	if ch.over.Source == Own {
		place = ch.over.place
	}
	defer c.own.reread(place)
	if ch.lesson != "" {
		if err := c.home.Write("lessons/"+place, Compose(instruction.Intention, ch.lesson)); err != nil {
			return "", err
		}
	}
	if err := c.home.Write("meanings/"+place, ch.Text); err != nil {
		return "", err
	}
	ch.Name, ch.Intention = instruction.Name, instruction.Intention
	return ch.Name, c.home.Life.Write(func(tx *life.Tx) error {
		if err := publish(tx, &ch.Edition, doc.Steps); err != nil || ch.also == nil {
			return err
		}
		return ch.also(tx)
	})
}

func (c *Catalogue) freePlace(name string) string {
	letters := []rune(name)
	stem := string(letters[:min(len(letters), 48)])
	place := disk.Portable(stem + ".md")
	for n := 2; ; n++ {
		if _, err := os.Lstat(c.own.path(place)); err != nil {
			return place
		}
		place = fmt.Sprintf("%s-%d.md", stem, n)
	}
}

// Learn keeps a lesson and the instruction that she made of it, unless she has come by one for that intention meanwhile.
func (v View) Learn(intention, lesson, steps string) error {
	if v.Covers(intention) {
		return nil
	}
	_, err := v.write(change{Edition: life.Edition{Text: Compose(intention, steps), Cause: Learned, Hers: true}, lesson: lesson})
	return err
}

// Covers reports whether a new instruction for that intention would double one that she is offered, or a file of hers.
func (v View) Covers(intention string) bool {
	e, known := v.Find(intention)
	return known && (e.Withheld == "" || e.Source == Own && !e.broken)
}

// Inspect is Open for the person. An entry that another hides is read and not put on record, where it would pass for a change of that one.
func (v View) Inspect(e Entry) (Current, error) {
	at := slices.IndexFunc(v.Entries, func(other Entry) bool { return other.Name == e.Name && !other.broken })
	if offered, known := v.Named(e.Name); known && offered.Instruction == e.Instruction || !known && at >= 0 && v.Entries[at].Instruction == e.Instruction {
		return v.Open(e)
	}
	doc, err := e.Read()
	return Current{Entry: e, Document: doc}, err
}
