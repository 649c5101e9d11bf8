// Package channels carries her main conversation to chat apps. An Adapter only
// carries messages; order, pairing, splitting and retry are written here, once.
package channels

import (
	"context"
	"errors"
	"io"
	"time"
)

// Kind is one chat service.
type Kind struct {
	Name, Label string
	Steps       []string // how a person gets a token, in plain words
	Open        func(Account) (Adapter, error)
}

// Account is how a bot is reached.
type Account struct {
	Token   string        // as the person gave it; a service that needs two has them with a space between
	URL     string        // of the service's API; empty is the real one
	Silence time.Duration // after which a connection counts as dead; 0 is the service's usual
}

// Adapter is one bot on one service. Its errors are a *Trouble, or the error of ctx.
type Adapter interface {
	// Check asks the service who the bot is, and offers commands in its menu if it has one.
	Check(ctx context.Context, commands []Command) (Bot, error)
	// Receive passes on what arrives, one at a time and in order, until ctx ends or the connection
	// is lost or silent. Where the service can deliver again, nothing is confirmed to it before
	// take has returned nil. It calls alive after each completed receive, even an empty one.
	Receive(ctx context.Context, take func(Incoming) error, alive func()) error
	// Missed passes on what was said in a direct chat after the message with that ID, oldest first,
	// on a service that does not keep messages for a bot that is away.
	Missed(ctx context.Context, chat, after string, take func(Incoming) error) error
	// Send posts one message that Fits, with link previews and mentions off, and returns its id.
	Send(ctx context.Context, chat string, message Outgoing) (id string, err error)
	// Edit replaces the text and buttons of a message. To change nothing is no error.
	Edit(ctx context.Context, chat, id string, message Outgoing) error
	// Typing shows for a few seconds that she is at work, where the service can.
	Typing(ctx context.Context, chat string) error
	// Fits reports whether Markdown is short enough for one message, formatted or plain.
	Fits(markdown string) bool
}

// Dated is an Adapter whose service numbers messages by their time.
type Dated interface {
	// IDAt returns an id after which Missed finds what was said since t.
	IDAt(t time.Time) string
}

// Bot is who a token is.
type Bot struct{ ID, Name string }

// Command is a slash command, for a service's menu.
type Command struct{ Name, Description string }

// Incoming is a message to the bot, or a press of one of its buttons.
type Incoming struct {
	ID         string // the same at each delivery of it
	Chat       string
	Sender     string // the account's id, which never changes
	SenderName string
	Direct     bool // the chat is the bot's and the sender's alone
	Bot        bool // a bot sent it
	Forwarded  bool // its text is someone else's
	Text       string
	Files      []Attachment
	Pressed    string // the Value of a Button
	On         string // the id of that button's message

	// Later, if set, passes on what waits behind this message, and confirms none of it.
	Later func(context.Context, func(Incoming) error) error
}

// Attachment is a file that came with a message. It is fetched only if it is opened.
type Attachment struct {
	Name  string
	Voice bool // the sender speaking
	Open  func(context.Context) (io.ReadCloser, error)
}

// Outgoing is one message: text with any buttons, or a file.
type Outgoing struct {
	Key      string // the same at each attempt, for a service that can drop a repeat
	Markdown string
	Plain    bool // it is sent as it is, with no formatting
	Buttons  []Button
	File     *File
}

// Button is an answer that takes one tap. Value has at most 64 bytes.
type Button struct{ Label, Value string }

// File is something that she sends.
type File struct {
	Name, Type string
	Voice      bool
	Size       int64
	Content    io.Reader
}

// The kinds of Trouble.
var (
	ErrPassing       = errors.New("passing trouble") // unreachable, silent or rate-limited, or another program polls
	ErrRefused       = errors.New("refused")         // the person must change something, and trying again does harm or no good
	ErrMarkup        = errors.New("markup refused")  // the same text may pass as Plain
	ErrUndeliverable = errors.New("undeliverable")   // this one message or file never will pass; others may
)

// Trouble is a failure of a channel, in a sentence that names the cause and the cure and holds no token.
type Trouble struct {
	Kind       error
	Sentence   string
	RetryAfter time.Duration
}

func (t *Trouble) Error() string { return t.Sentence }
func (t *Trouble) Unwrap() error { return t.Kind }
