package meanings

import (
	"fmt"
	"path"
	"strings"

	"eternego/home/life"
	"eternego/home/refusal"
)

// Add makes an instruction of the person's text. If intention is not empty, the text may be the steps alone.
func (v View) Add(intention, text string) (name string, err error) {
	instruction, doc := parse("", text)
	if intention = strings.TrimSpace(intention); intention != "" && instruction.Name != Name(intention) {
		if instruction.name != "" {
			return "", refusal.New(refusal.ErrInvalid, "its front matter names it %q; change that, or give no other intention", instruction.name)
		}
		matter, body := splitFront(text)
		if strings.HasPrefix(body, "# ") {
			body = doc.Steps
		}
		text = entitled(intention, matter+body)
		instruction, _ = parse("", text)
	}
	if err := v.vacant(instruction.Intention, Entry{}); err != nil {
		return "", err
	}
	return v.write(change{Edition: life.Edition{Text: text, Cause: Written}})
}

// vacant refuses an intention that a file of hers other than except has already.
func (v View) vacant(intention string, except Entry) error {
	if e, known := v.Find(intention); known && e.Source == Own && !e.broken && e.Instruction != except.Instruction && Same(e.Intention, intention) {
		return refusal.New(refusal.ErrConflict, "she has an instruction for that already, %q; change it with `eternego instructions edit %s`", e.Intention, e.Name)
	}
	return nil
}

// Edit gives an instruction the person's text. One that begins with a title or front matter is the whole document, and any other the steps.
func (v View) Edit(old Current, text string) (name string, err error) {
	if text == old.Text {
		return old.Name, nil
	}
	instruction, _ := parse("", text)
	matter, body := splitFront(text)
	if instruction.Name != old.Name && matter == "" && (old.name != "" || !strings.HasPrefix(body, "# ")) {
		text = old.With(text)
	} else if err := v.vacant(instruction.Intention, old.Entry); err != nil {
		return "", err
	}
	if instruction, _ = parse("", text); instruction.Name == "" {
		text = entitled(old.Intention, text)
	}
	return v.write(change{Edition: life.Edition{Text: text, Cause: Edited}, over: old.Entry})
}

// entitled puts a heading at the top of text, below any front matter.
func entitled(intention, text string) string {
	matter, body := splitFront(text)
	return strings.TrimLeft(matter+"\n", "\n") + Compose(intention, body)
}

// Revert brings an edition back, in place of over if the instruction is still there.
func (v View) Revert(over Entry, to life.Edition) (name string, err error) {
	return v.write(change{Edition: life.Edition{Text: restated(to), Cause: Reverted}, over: over})
}

// restated returns the text of an edition such that it has the edition's intention in any file.
func restated(e life.Edition) string {
	if instruction, _ := parse("", e.Text); instruction.Name == e.Name {
		return e.Text
	}
	return entitled(e.Intention, e.Text)
}

// Remove takes a file out of her meanings/. Its editions stay, and a folder of its own is kept in meanings/.removed.
func (c *Catalogue) Remove(e Entry) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.own.reread(e.place)
	defer c.home.Edited()
	var err error
	if e.folder == "" {
		err = c.home.Files.Remove("meanings/" + e.place)
	} else {
		latest, _ := c.home.Life.LatestEdition(e.Name) // its id only keeps two removals apart
		err = c.home.Files.Move("meanings/"+path.Dir(e.place), fmt.Sprintf("meanings/.removed/%s-%d", stem(e.place), latest.ID))
	}
	if err != nil {
		return err
	}
	return c.home.Life.Write(func(tx *life.Tx) error { return tx.Overtake(e.Name) })
}
