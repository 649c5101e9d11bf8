// Package discord carries direct messages to and from a Discord bot.
//
// It speaks the protocol itself: discordgo keeps its addresses in globals, confirms
// an event before it is handled, and has no fields for nonces, voice or forwards.
package discord

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"eternego/home/prose"
	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

const service link.Service = "Discord"

// Kind is Discord.
func Kind() channels.Kind {
	return channels.Kind{Name: "discord", Label: string(service), Open: open, Steps: []string{
		"Open https://discord.com/developers/applications, choose New Application and give it her name.",
		"Discord lets you write to a bot only if you share a server with it. If you have none of your own, make one with the + in Discord's list of servers.",
		"On the application's OAuth2 page, tick \"bot\" in the URL Generator, open the address that appears below, and add the bot to your server. It needs no permissions.",
		"On the Bot page, choose Reset Token and copy the token. The privileged intents there can stay off.",
		"Give that token here. Then click the bot in your server's list of members and send it a direct message.",
	}}
}

type adapter struct {
	token, api string
	silence    time.Duration
	client     *http.Client

	mu      sync.Mutex
	spent   map[string]time.Time // until when a route's rate limit is used up
	session session
}

func open(account channels.Account) (channels.Adapter, error) {
	token := strings.TrimPrefix(strings.TrimSpace(account.Token), "Bot ")
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, link.Trouble(channels.ErrRefused, "that is not a Discord bot token; %s", newToken)
	}
	api, err := service.API(account.URL, "https://discord.com", "/api/v10")
	if err != nil {
		return nil, err
	}
	return &adapter{token: token, api: api.String(), silence: account.Silence, client: link.Client(), spent: map[string]time.Time{}}, nil
}

const newToken = "choose Reset Token on the Bot page at https://discord.com/developers/applications and add the channel again with the new one"

func revoked() error {
	return link.Trouble(channels.ErrRefused, "Discord refuses the bot's token, which is mistyped or was revoked; %s", newToken)
}

func (a *adapter) Check(ctx context.Context, commands []channels.Command) (channels.Bot, error) {
	var me user
	if err := a.call(ctx, http.MethodGet, "/users/@me", nil, &me); err != nil {
		return channels.Bot{}, err
	}
	if me.ID == "" {
		return channels.Bot{}, stranger()
	}
	// Typed commands work without the menu, so only a refusal of the bot itself counts.
	if err := a.offer(ctx, commands); errors.Is(err, channels.ErrRefused) {
		return channels.Bot{}, err
	}
	return channels.Bot{ID: me.ID, Name: me.Username}, ctx.Err()
}

// offer puts commands in the menu of the bot's direct chats, each with room for words after it.
func (a *adapter) offer(ctx context.Context, commands []channels.Command) error {
	if len(commands) == 0 {
		return nil
	}
	var application struct{ ID string }
	if err := a.call(ctx, http.MethodGet, "/applications/@me", nil, &application); err != nil {
		return err
	}
	const textOption = 3
	var menu []object
	for _, command := range commands {
		menu = append(menu, object{
			"name": command.Name, "description": prose.Clip(command.Description, 100), "contexts": []int{botChat},
			"options": []object{{"type": textOption, "name": "text", "description": "What follows the command, if anything"}},
		})
	}
	return a.call(ctx, http.MethodPut, "/applications/"+application.ID+"/commands", menu, nil)
}
