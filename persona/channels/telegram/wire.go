package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"eternego/home/prose"
	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

var (
	errUnchanged = link.Trouble(channels.ErrUndeliverable, "the message on Telegram says that already")
	errPoller    = link.Trouble(channels.ErrPassing, "another program is reading this Telegram bot's messages; stop that program, or make her a bot of her own with @BotFather")
	errWebhook   = link.Trouble(channels.ErrPassing, "this Telegram bot's messages go to another program's webhook; disconnect the bot in that program, or make her a bot of her own with @BotFather")
	errSilent    = link.Trouble(channels.ErrPassing, "Telegram did not answer in time; check this machine's connection if it goes on")
	errTooLarge  = link.Trouble(channels.ErrUndeliverable, "Telegram lets a bot fetch files of up to 20 MB; send a smaller one, or give it to her in the panel")
)

// wire makes requests, and turns every failure into a Trouble while its status is in hand.
// The token is in each URL, so it follows no redirect and quotes none.
type wire struct {
	transport *http.Transport
	secret    string
}

// newWire speaks HTTP/1, where a request that is given up takes its dead connection with it.
func newWire(secret string) wire {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return wire{&http.Transport{Proxy: http.ProxyFromEnvironment, Protocols: &protocols, IdleConnTimeout: 30 * time.Second}, secret}
}

func (w wire) Do(request *http.Request) (*http.Response, error) {
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		w.transport.CloseIdleConnections()
		if request.Context().Err() != nil {
			return nil, errSilent
		}
		return nil, service.Unreachable(request.Context(), errors.New(w.quote(err.Error())))
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, w.refusal(response)
	}
	return response, nil
}

func (w wire) refusal(response *http.Response) error {
	var answer struct {
		Description string
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	status := response.StatusCode
	// What is not in Telegram's words comes from something in between, and says nothing of the token or the message.
	ours := json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&answer) == nil && answer.Description != ""
	says := func(words string) bool { return strings.Contains(strings.ToLower(answer.Description), words) }
	switch {
	case status == http.StatusRequestEntityTooLarge:
		return errTooHeavy
	case status == http.StatusTooManyRequests:
		return link.Later(time.Duration(answer.Parameters.RetryAfter)*time.Second, "Telegram asks the bot to slow down; this passes by itself")
	case !ours || status >= 500:
		return service.Down(status)
	case status == http.StatusUnauthorized, status == http.StatusNotFound:
		return link.Trouble(channels.ErrRefused, "Telegram refuses the bot's token, which is wrong or was revoked; send /token to @BotFather and add the channel again with the token that it gives")
	case status == http.StatusConflict && says("webhook"):
		return errWebhook
	case status == http.StatusConflict:
		return errPoller
	case status == http.StatusForbidden && says("blocked"):
		return link.Trouble(channels.ErrUndeliverable, "you have blocked the bot in Telegram; open its chat and press Restart or Unblock")
	case says("message is not modified"):
		return errUnchanged
	case says("file is too big") && strings.HasSuffix(response.Request.URL.Path, "/getFile"):
		return errTooLarge
	case says("entit"):
		return link.Trouble(channels.ErrMarkup, "Telegram refused the formatting of a message; it can go as plain text")
	}
	return link.Trouble(channels.ErrUndeliverable, "Telegram refused it (%s); use the panel for this one", w.quote(answer.Description))
}

// quote makes someone else's words safe to show.
func (w wire) quote(words string) string { return prose.Head(prose.Line(w.hide(words)), 200) }

func (w wire) hide(words string) string { return strings.ReplaceAll(words, w.secret, "…") }

// told returns err as an Adapter must. The library's own errors can quote a URL or a message, so none is passed on.
func told(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if t, ok := errors.AsType[*channels.Trouble](err); ok {
		return t
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errSilent
	}
	return link.Trouble(channels.ErrPassing, "Telegram's answer was cut off or could not be read; check this machine's connection and the channel's URL if it goes on")
}
