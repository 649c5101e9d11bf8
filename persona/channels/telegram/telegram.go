// Package telegram carries messages through Telegram's Bot API.
package telegram

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"eternego/persona/channels"
	"eternego/persona/channels/link"
)

const service link.Service = "Telegram"

const (
	usualSilence = 65 * time.Second
	uploadTime   = 10 * time.Minute

	nameLetters  = "abcdefghijklmnopqrstuvwxyz0123456789_"
	tokenLetters = nameLetters + "ABCDEFGHIJKLMNOPQRSTUVWXYZ-"
)

// Kind is Telegram.
func Kind() channels.Kind {
	return channels.Kind{
		Name:  "telegram",
		Label: string(service),
		Steps: []string{
			"In Telegram, search for @BotFather (the one with the blue tick), open it and press Start.",
			"Send it /newbot.",
			"Send the name that you want to see in your chats, such as hers.",
			"Send a username that nobody has yet and that ends in \"bot\".",
			"BotFather answers with a token: digits, a colon and a long row of letters. Tap it to copy it, and keep it secret.",
		},
		Open: open,
	}
}

type adapter struct {
	api       *bot.Bot
	wire      wire
	files     *http.Client
	url       string
	silence   time.Duration
	contested atomic.Bool // the last poll met another program
}

func open(account channels.Account) (channels.Adapter, error) {
	token := strings.TrimPrefix(strings.Trim(account.Token, "\ufeff \t\r\n\"'"), "bot")
	id, secret, _ := strings.Cut(token, ":")
	if _, err := strconv.ParseUint(id, 10, 63); err != nil || secret == "" || strings.Trim(secret, tokenLetters) != "" {
		return nil, link.Trouble(channels.ErrRefused, "that is not a Telegram bot token; copy all of it from @BotFather: digits, a colon and a long row of letters")
	}
	a := &adapter{
		wire:    newWire(secret),
		files:   link.Client(),
		url:     strings.TrimRight(cmp.Or(account.URL, "https://api.telegram.org"), "/"),
		silence: cmp.Or(account.Silence, usualSilence),
	}
	a.files.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // the token is in the URL
	var err error
	a.api, err = bot.New(token, bot.WithServerURL(a.url), bot.WithSkipGetMe(),
		bot.WithHTTPClient(a.silence, a.wire), bot.WithErrorsHandler(func(error) {}))
	if err != nil {
		return nil, told(context.Background(), err)
	}
	return a, nil
}

// within gives a call so long, and returns its error as an Adapter must.
func within[P, R any](ctx context.Context, limit time.Duration, call func(context.Context, P) (R, error), params P) (R, error) {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := call(bounded, params)
	return result, told(ctx, err)
}

func (a *adapter) Check(ctx context.Context, commands []channels.Command) (channels.Bot, error) {
	bounded, cancel := context.WithTimeout(ctx, link.CallTime)
	defer cancel()
	me, err := a.api.GetMe(bounded)
	if err != nil {
		return channels.Bot{}, told(ctx, err)
	}
	if menu := menuOf(commands); len(menu) > 0 {
		// Commands can be typed without a menu, so the bot is not held up for want of one.
		_, _ = a.api.SetMyCommands(bounded, &bot.SetMyCommandsParams{Commands: menu})
	}
	return channels.Bot{ID: strconv.FormatInt(me.ID, 10), Name: "@" + me.Username}, nil
}

// menuOf leaves out what Telegram has no place for, since one such command has the whole menu refused.
func menuOf(commands []channels.Command) []models.BotCommand {
	var menu []models.BotCommand
	for _, command := range commands {
		name := strings.TrimPrefix(command.Name, "/")
		if name == "" || len(name) > 32 || strings.Trim(name, nameLetters) != "" || len(menu) == 100 {
			continue
		}
		description := []rune(cmp.Or(command.Description, name))
		menu = append(menu, models.BotCommand{Command: name, Description: string(description[:min(len(description), 256)])})
	}
	return menu
}

// Missed has nothing to do: Telegram keeps messages for a day, and Receive gets them.
func (a *adapter) Missed(context.Context, string, string, func(channels.Incoming) error) error {
	return nil
}

func (a *adapter) Typing(ctx context.Context, chat string) error {
	_, err := within(ctx, link.CallTime, a.api.SendChatAction, &bot.SendChatActionParams{ChatID: chat, Action: models.ChatActionTyping})
	return err
}
