package channels

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"eternego/cycle"
	"eternego/home/life"
)

const (
	page        = 100 // of her messages
	keptRemarks = 50
	// grace is how long a part that is on its way may take once the channel is told to stop. Cut off, it might be sent twice.
	grace = 2 * time.Second

	greeting = "This chat is paired with me now, and I listen to nobody else here. /help lists the commands."
)

// remark is something for her person that is no part of her record, and does not outlast a restart.
type remark struct{ key, text string }

func (l *link) remark(text string) {
	if text == "" {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.remarks) < keptRemarks {
		l.remarks = append(l.remarks, remark{rand.Text(), text})
	}
	l.stir.Ring()
}

// outbox is the one goroutine that writes in the paired chat, which keeps all of it in order.
type outbox struct {
	*session
	here     bool      // her person last spoke in this chat
	replied  time.Time // when the last reply that it has come past was stored
	remarked int       // parts of the first remark that have arrived
	showing
}

// run waits on her events, and touches her record only after one.
func (o *outbox) run(ctx context.Context) {
	retry := backoff{pace: o.hub.pace()}
	for owed := true; ctx.Err() == nil; {
		select {
		case <-o.spoke: // only what is written after this attempt ends a refusal
		default:
		}
		turn := o.look()
		var next <-chan time.Time
		owed, o.ended = owed || turn.stored, turn.ended || o.ended && !turn.working
		if o.whom() != "" { // until then the chat may be a group
			err := cycle.Contain(o.log, func() error { return o.flush(ctx, owed) })
			if ctx.Err() != nil {
				return
			}
			if o.report(sending, err); errors.Is(err, ErrRefused) {
				o.awaitPerson(ctx)
				continue
			} else if err != nil {
				retry.wait(ctx, err)
				continue
			}
			retry.reset()
			owed, next = false, o.show(ctx, turn)
		}
		select {
		case <-o.stir:
		case <-next:
		case <-ctx.Done():
		}
	}
}

// awaitPerson waits until someone who has blocked the bot writes to it again.
func (o *outbox) awaitPerson(ctx context.Context) {
	select {
	case <-o.spoke:
	case <-ctx.Done():
	}
}

// flush sends all that waits. Her record is read only if something was stored.
func (o *outbox) flush(ctx context.Context, stored bool) error {
	if now := o.ledger.place(); now.Greet {
		if err := o.deliver(ctx, "greeting "+now.Pairing, texts(greeting, o.Fits), func(p *place, _ string) { p.Greet = false }); err != nil {
			return err
		}
	}
	if stored {
		err := o.carry(ctx)
		if err == nil {
			err = o.ask(ctx)
		}
		if err != nil {
			return o.despite(ctx, err)
		}
	}
	if err := o.closeDraft(ctx); err != nil {
		return err
	}
	return o.sendRemarks(ctx)
}

// despite returns err. If it is her record that has failed and not the service, remarks go out first, since they need no record and may say why.
func (o *outbox) despite(ctx context.Context, err error) error {
	if _, ofService := errors.AsType[*Trouble](err); !ofService && o.whom() != "" {
		_ = o.sendRemarks(ctx) // they stay for the next attempt
	}
	return err
}

func (o *outbox) sendRemarks(ctx context.Context) error {
	for {
		o.mu.Lock()
		waiting := o.remarks
		o.mu.Unlock()
		if len(waiting) == 0 {
			return nil
		}
		for parts := texts(waiting[0].text, o.Fits); o.remarked < len(parts); o.remarked++ {
			if _, err := o.sendPart(ctx, fmt.Sprint(waiting[0].key, " ", o.remarked), parts[o.remarked], ""); err != nil {
				return err
			}
		}
		o.mu.Lock()
		o.remarks, o.remarked = o.remarks[1:], 0
		o.mu.Unlock()
	}
}

// carry sends what she has said in main since its place.
func (o *outbox) carry(ctx context.Context) error {
	for {
		said, err := o.hub.Home.Life.Outbox(o.ledger.place().Carried, page)
		if err == nil {
			err = o.addVoice(ctx)
		}
		for i := 0; err == nil && i < len(said); i++ {
			err = o.carryOne(ctx, &said[i])
		}
		if err == nil && len(said) == page { // or each start would read them again
			err = o.ledger.save(func(*place) {})
		}
		if err != nil {
			return err
		}
		if len(said) < page {
			o.here, err = o.spokeHere(math.MaxInt64)
			return err
		}
	}
}

// unprompted reports whether m answers nobody: a reminder, news, or a notice. Such a one goes to every paired chat.
func unprompted(m *life.Message) bool {
	return m.Report && m.Claimed == "" && (m.Shape != "" || m.Seq == life.Aside)
}

// spokeHere reports whether, before that message, her person last spoke, pressed a button or gave /stop in this chat.
func (o *outbox) spokeHere(before int64) (bool, error) {
	last, err := o.hub.Home.Life.LastSpoken(before)
	pressed := o.ledger.place().Pressed
	here := strings.HasPrefix(last.Key, o.key(""))
	if err == nil && pressed > 0 && last.ID > pressed && last.Key == "" && cycle.IsStop(last.Text) { // what /stop stores does not say where it was given
		last, err = o.hub.Home.Life.LastSpoken(last.ID)
	}
	return here || pressed > 0 && last.ID <= pressed && pressed < before, err
}

func (o *outbox) carryOne(ctx context.Context, m *life.Message) (err error) {
	reply := !unprompted(m) && m.Seq > 0
	ours := !strings.HasPrefix(m.Key, life.RunPrefix+"question:") // that comes with buttons instead
	if !unprompted(m) {
		if ours, err = o.spokeHere(m.ID); err != nil {
			return err
		}
	}
	if reply {
		o.replied = m.Time
	}
	if !ours && (!reply || o.ledger.place().Draft == "") {
		o.ledger.note(func(p *place) { p.Carried = m.ID })
		return nil
	}
	key := fmt.Sprint("message ", m.ID, " ", m.Time.UnixMilli())
	if o.ledger.place().Parts[key] == 0 && o.heldBack(ctx, m) {
		return o.ledger.save(func(p *place) { p.Carried = m.ID })
	}
	var parts []part
	if len(m.Files) != 1 || !strings.HasSuffix(m.Text, ": "+m.Files[0].Name+")") { // such a line only stands for the file
		parts = texts(m.Text, o.Fits)
	}
	if reply && len(parts) > 0 {
		parts[0].endsDraft = true
	}
	return o.deliver(ctx, key, append(parts, files(m)...), func(p *place, _ string) {
		if p.Carried = m.ID; reply && len(m.Files) == 0 {
			p.Mute = m.ID
		}
	})
}

// addVoice sends the recording that her last reply has been given since it went out as text.
func (o *outbox) addVoice(ctx context.Context) error {
	id := o.ledger.place().Mute
	if id == 0 {
		return nil
	}
	found, err := o.hub.Home.Life.Messages([]int64{id})
	if err != nil || len(found) == 0 || len(found[0].Files) == 0 {
		return err
	}
	return o.deliver(ctx, fmt.Sprint("voice ", id, " ", found[0].Time.UnixMilli()), files(&found[0]), func(p *place, _ string) { p.Mute = 0 })
}

// part is one message in the chat.
type part struct {
	text      string
	buttons   []Button
	file      *life.File
	endsDraft bool
}

func texts(markdown string, fits func(string) bool) (parts []part) {
	for _, text := range Split(markdown, fits) {
		parts = append(parts, part{text: text})
	}
	return slices.DeleteFunc(parts, func(p part) bool { return strings.TrimSpace(p.text) == "" })
}

func files(m *life.Message) (parts []part) {
	for i := range m.Files {
		parts = append(parts, part{file: &m.Files[i]})
	}
	return parts
}

// deliver sends the parts that have not arrived yet, and stores each one's arrival. With the last it stores what whole makes of its id.
func (o *outbox) deliver(ctx context.Context, key string, parts []part, whole func(p *place, last string)) error {
	finish := func(p *place, last string) {
		delete(p.Parts, key)
		whole(p, last)
	}
	from := o.ledger.place().Parts[key]
	if from >= len(parts) {
		return o.ledger.save(func(p *place) { finish(p, "") })
	}
	for i := from; i < len(parts); i++ {
		draft := ""
		if parts[i].endsDraft {
			draft = o.ledger.place().Draft
		}
		id, err := o.sendPart(ctx, fmt.Sprint(key, " ", i), parts[i], draft)
		if err != nil {
			return err
		}
		err = o.ledger.save(func(p *place) {
			if p.Parts[key] = i + 1; parts[i].endsDraft {
				p.Draft, o.shown = "", ""
			}
			if i == len(parts)-1 {
				finish(p, id)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sendPart sends a part, in place of the message over if there is one. What can never arrive is replaced by a sentence.
func (o *outbox) sendPart(ctx context.Context, key string, p part, over string) (id string, err error) {
	message, what := Outgoing{Key: key, Markdown: p.text, Buttons: p.buttons}, "a message"
	if p.file != nil {
		what = "the file " + p.file.Name
		id, err = o.sendFile(ctx, key, p.file)
	} else if id, err = o.put(ctx, over, message); over != "" && errors.Is(err, ErrUndeliverable) { // her person has deleted it
		id, err = o.put(ctx, "", message)
	}
	if !errors.Is(err, ErrUndeliverable) {
		return id, err
	}
	cause := o.hub.Home.Secrets.Scrub(err.Error())
	o.log.Warn("something could not be delivered", "cause", cause)
	sentence := fmt.Sprintf("I could not send %s here: %.500s. It is in our conversation in the panel.", what, cause)
	if id, err = o.put(ctx, "", Outgoing{Key: key + " instead", Markdown: sentence, Plain: true}); errors.Is(err, ErrUndeliverable) {
		return "", &Trouble{Kind: ErrRefused, Sentence: err.Error()} // it is the chat that is shut, so all of it waits
	}
	return id, err
}

func (o *outbox) sendFile(ctx context.Context, key string, file *life.File) (string, error) {
	content, info, err := o.hub.Home.OpenMedia(file.Name)
	if err != nil {
		return "", &Trouble{Kind: ErrUndeliverable, Sentence: "it is no longer among my files"}
	}
	defer content.Close()
	whole := io.NewSectionReader(content, 0, info.Size())
	return o.put(ctx, "", Outgoing{Key: key, File: &File{Name: file.Name, Type: file.Type, Voice: file.Voice, Size: info.Size(), Content: whole}})
}

// put sends a message, or with an id edits that one. If its markup is refused it goes as plain text.
func (o *outbox) put(ctx context.Context, id string, message Outgoing) (_ string, err error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	sent := id
	if id == "" {
		sent, err = o.Send(lingering, o.entry.Chat, message)
	} else {
		err = o.Edit(lingering, o.entry.Chat, id, message)
	}
	switch {
	case !errors.Is(err, ErrMarkup):
		return sent, err
	case message.Plain || message.File != nil:
		return "", &Trouble{Kind: ErrUndeliverable, Sentence: err.Error()}
	}
	message.Plain = true
	return o.put(ctx, id, message)
}
