package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"eternego/home/prose"
	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

type object = map[string]any

// form is a body that is encoded already, and holds a file.
type form struct {
	contentType string
	data        []byte
}

// call sends body, which is nil, a form or a value for JSON, and reads the answer into a value unless that is nil.
func (a *adapter) call(ctx context.Context, method, path string, body, into any) error {
	route := method + path
	if err := a.await(ctx, route); err != nil {
		return err
	}
	content, isForm := body.(form)
	limit := link.FileTime
	if !isForm {
		limit = link.CallTime
		if body != nil {
			content.contentType = "application/json"
			content.data, _ = json.Marshal(body) // maps of plain values
		}
	}
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request, err := http.NewRequestWithContext(timed, method, a.api+path, bytes.NewReader(content.data))
	if err != nil {
		return service.Unreachable(ctx, err)
	}
	request.Header.Set("Authorization", "Bot "+a.token)
	request.Header.Set("User-Agent", "DiscordBot (eternego, 1)") // Discord blocks agents of another form
	if body != nil {
		request.Header.Set("Content-Type", content.contentType)
	}
	response, err := a.client.Do(request)
	if err != nil {
		return service.Unreachable(ctx, err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, link.Largest))
	if err != nil {
		return service.Unreachable(ctx, err)
	}
	if response.StatusCode >= 300 {
		return refusal(response, answer)
	}
	if response.Header.Get("X-RateLimit-Remaining") == "0" {
		a.mu.Lock()
		a.spent[route] = time.Now().Add(min(seconds(response.Header.Get("X-RateLimit-Reset-After")), link.CallTime))
		a.mu.Unlock()
	}
	if into != nil && json.Unmarshal(answer, into) != nil {
		return stranger()
	}
	return nil
}

// await waits out a rate limit that Discord has announced, since it bans a bot that runs into many.
func (a *adapter) await(ctx context.Context, route string) error {
	a.mu.Lock()
	maps.DeleteFunc(a.spent, func(_ string, until time.Time) bool { return time.Now().After(until) })
	until, spent := a.spent[route]
	a.mu.Unlock()
	if spent {
		select {
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func refusal(response *http.Response, answer []byte) error {
	var said struct {
		Code       int
		Message    string
		RetryAfter json.Number `json:"retry_after"`
	}
	_ = json.Unmarshal(answer, &said) // a proxy answers in HTML
	const tooLarge, closedChat, noSharedServer = 40005, 50007, 50278
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return revoked()
	case status == http.StatusTooManyRequests:
		wait := seconds(said.RetryAfter.String())
		if wait == 0 {
			wait = seconds(response.Header.Get("Retry-After"))
		}
		return link.Later(wait, "Discord asks the bot to slow down; this passes by itself")
	case status == http.StatusRequestEntityTooLarge || said.Code == tooLarge:
		return oversized()
	case said.Code == closedChat || said.Code == noSharedServer:
		return link.Trouble(channels.ErrRefused, "Discord does not let the bot write to that account; share a server with the bot, allow direct messages from that server, unblock the bot and write to it")
	case status < 500 && said.Code != 0:
		return link.Trouble(channels.ErrUndeliverable, "Discord refused that (%s, code %d)", prose.Clip(said.Message, 200), said.Code)
	default:
		return service.Down(status)
	}
}

func stranger() error {
	return link.Trouble(channels.ErrPassing, "what answered is not Discord's API; check the channel's address and this computer's connection")
}

func seconds(number string) time.Duration {
	n, _ := strconv.ParseFloat(number, 64)
	return time.Duration(n * float64(time.Second))
}
