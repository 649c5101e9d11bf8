package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"

	"eternego/persona/channels"
)

// Receive polls by itself, because the library's loop confirms an update before it is stored and never returns an error.
func (a *adapter) Receive(ctx context.Context, take func(channels.Incoming) error, alive func()) error {
	line := newWire(a.wire.secret)
	defer line.transport.CloseIdleConnections()
	long := (a.silence * 3 / 4).Truncate(time.Second)
	// The first poll returns at once, to show that the bot works. Such a poll also
	// wins against another program's, so it shows nothing after a conflict.
	var wait time.Duration
	if a.contested.Load() {
		wait = long
	}
	for offset := int64(0); ; wait = long {
		updates, err := a.poll(ctx, line, offset, wait)
		a.contested.Store(errors.Is(err, errPoller))
		if err != nil {
			return told(ctx, err)
		}
		// All before the offset is confirmed now. It is not kept, since after a quiet week ids begin anew, perhaps lower.
		offset = 0
		for _, raw := range updates {
			// A field of an unexpected type is left empty, rather than hold up every later message.
			var u update
			if _ = json.Unmarshal(raw, &u); u.ID == 0 {
				return told(ctx, errNoUpdates)
			}
			err := a.pass(ctx, u, func(in channels.Incoming) error {
				in.Later = func(ctx context.Context, see func(channels.Incoming) error) error {
					return a.later(ctx, line, u.ID, see)
				}
				return take(in)
			})
			if err != nil {
				return err
			}
			offset = u.ID + 1
		}
		alive()
		if long == 0 && len(updates) == 0 { // Telegram waits only in whole seconds
			select {
			case <-ctx.Done():
			case <-time.After(a.silence / 10):
			}
		}
	}
}

// later passes on the messages that wait after an update. A poll with no offset confirms nothing.
func (a *adapter) later(ctx context.Context, line wire, after int64, see func(channels.Incoming) error) error {
	updates, err := a.poll(ctx, line, 0, 0)
	for i := 0; i < len(updates) && err == nil; i++ {
		var u update
		if _ = json.Unmarshal(updates[i], &u); u.ID > after && u.Message != nil {
			err = see(a.incoming(u.Message))
		}
	}
	return err
}

var errNoUpdates = errors.New("not a list of updates")

// poll confirms every update before offset, and waits for later ones.
func (a *adapter) poll(ctx context.Context, line wire, offset int64, wait time.Duration) ([]json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, a.silence)
	defer cancel()
	form := url.Values{
		"offset":          {strconv.FormatInt(offset, 10)},
		"timeout":         {strconv.Itoa(int(wait.Seconds()))},
		"allowed_updates": {`["message","callback_query"]`}, // or Telegram keeps to what an earlier program asked for
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url+"/bot"+a.api.Token()+"/getUpdates", strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := line.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		OK     bool
		Result []json.RawMessage
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, 32<<20))
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(body, &answer) != nil || !answer.OK {
		return nil, errNoUpdates
	}
	return answer.Result, nil
}

func (a *adapter) pass(ctx context.Context, u update, take func(channels.Incoming) error) error {
	switch m := u.Message; {
	case u.Press != nil:
		in := envelope(u.Press.From, u.Press.Message.Chat)
		in.ID, in.Pressed, in.On = u.Press.ID, u.Press.Data, strconv.Itoa(u.Press.Message.ID)
		if in.Pressed == "" {
			return nil
		}
		if err := take(in); err != nil {
			return err
		}
		// This only stops the button's spinner, and is refused for a press made while she was away.
		_, _ = within(ctx, 5*time.Second, a.api.AnswerCallbackQuery, &bot.AnswerCallbackQueryParams{CallbackQueryID: u.Press.ID})
	case m != nil && cmp.Or(m.Pinned, m.Timer, m.Background, m.Topic, m.Renamed) == nil:
		return take(a.incoming(m)) // also a kind that is unknown here, whose sender must hear that it did not reach her
	}
	return nil
}
