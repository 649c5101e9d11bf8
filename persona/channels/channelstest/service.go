// Package channelstest is local stand-ins for the chat services. Each speaks its
// service's real protocol on a loopback port, and refuses what that refuses.
package channelstest

import "time"

// Service is one chat service with one bot on it. It is safe for concurrent use.
type Service interface {
	URL() string
	Token() string
	// Say has someone write to the bot. It reaches the bot as the real service would deliver it, also if the bot is away.
	Say(Said)
	// Press has an account press the button with that label on the newest message of its direct chat that has one.
	Press(account, label string)
	// Redeliver delivers the last thing that was said once more.
	Redeliver()
	// Shown returns the bot's messages in an account's direct chat, as they stand after any edits; "group" is the group's.
	Shown(account string) []Shown
	// Fail has the next sends and edits fail.
	Fail(Failure)
	// GoSilent makes the connections that are open now receive nothing more, while sends and new connections work.
	GoSilent()
	// Revoke makes the token invalid, and Restore valid again.
	Revoke()
	Restore()
	// Typed returns how often the bot has shown that it is typing.
	Typed() int
	// Malformed returns what the bot did that the service refuses or that would show a link preview or ping someone, or nil.
	Malformed() error
	Close()
}

// Said is a message to the bot.
type Said struct {
	Account string // any name; the service gives each an id of its own kind
	Text    string
	Group   bool // it is said in a group that the bot is in, and mentions it
	Bot     bool // the account is another bot's
	File    *File
}

// File is a file in a message.
type File struct {
	Name, Type string
	Voice      bool
	Data       []byte
}

// Shown is a message of the bot's.
type Shown struct {
	Raw     string // in the service's own markup
	Text    string // as a person reads it
	Buttons []string
	File    *File
	Edits   int
	Time    time.Time // when it came to stand as it does
}

// Failure is how sends fail.
type Failure struct {
	After, Times int           // so many work first, and then so many fail
	RetryAfter   time.Duration // as a rate limit; with neither this nor Markup, as a server's error
	Markup       bool          // formatted text is refused, on a service that ever does so
}
