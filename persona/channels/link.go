package channels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/bell"
)

// In paces.
const (
	longestWait = 200 // between retries
	steady      = 40  // after which a connection has proved itself
	tokenLook   = 20  // between looks at a token that was refused
)

// The sides of a link that can be in trouble.
const (
	receiving = iota
	sending
	pairing
	sides
)

// link is one running channel. A change to its entry makes a new one.
type link struct {
	hub    *Hub
	entry  home.Channel
	log    *slog.Logger
	began  time.Time
	cancel context.CancelFunc
	done   chan struct{}
	stir   bell.Bell // the sender has something to look at
	relist bell.Bell // her commands may have changed
	spoke  bell.Bell // her person has written, so a refusal to deliver may be over

	mu       sync.Mutex
	bot      Bot
	person   string // the id of the one account that it hears
	received time.Time
	troubles [sides]string
	codes    []request
	remarks  []remark
	turn     turn
}

func newLink(h *Hub, entry home.Channel) (*link, context.Context) {
	ctx, cancel := context.WithCancel(context.Background())
	return &link{
		hub: h, entry: entry, log: h.Log.With("channel", entry.Type), began: time.Now(), person: entry.Person(),
		cancel: cancel, done: make(chan struct{}), stir: bell.New(), spoke: bell.New(), relist: bell.New(),
	}, ctx
}

func (l *link) serves(entry home.Channel) bool {
	own := l.entry
	if own.Sender == "" { // it learns that itself
		own.Sender, own.With = entry.Sender, entry.With
	}
	if own.VerifiedAt.Equal(entry.VerifiedAt) {
		own.VerifiedAt = entry.VerifiedAt
	}
	return own == entry
}

func (l *link) condition() Condition {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Condition{Running: true, Bot: l.bot.Name, LastReceive: l.received, Trouble: cmp.Or(l.troubles[:]...)}
}

// report sets the trouble of one side; nil is none.
func (l *link) report(side int, err error) {
	sentence := ""
	if err != nil {
		sentence = l.hub.Home.Secrets.Scrub(err.Error())
	}
	l.mu.Lock()
	before := l.troubles[side]
	l.troubles[side] = sentence
	l.mu.Unlock()
	if sentence == before {
		return
	}
	if err != nil {
		l.log.Warn("a channel is in trouble", "cause", sentence)
	} else {
		l.log.Info("a channel's trouble is over")
	}
	l.hub.Her.Changed()
}

// run keeps the channel connected until ctx ends.
func (l *link) run(ctx context.Context) {
	retry := backoff{pace: l.hub.pace()}
	token := func() (string, error) { return l.hub.Home.Secrets.Resolve(l.entry.Token) }
	for ctx.Err() == nil {
		tried, err := token()
		if err == nil {
			err = cycle.Contain(l.log, func() error { return l.connect(ctx, tried) })
		}
		if ctx.Err() != nil {
			return
		}
		if l.report(receiving, err); !errors.Is(err, ErrRefused) {
			retry.wait(ctx, err)
			continue
		}
		for sleep(ctx, tokenLook*retry.pace) { // the services ban an address that goes on trying
			if now, _ := token(); now != tried {
				break
			}
		}
	}
}

// session is a link for as long as its token is accepted.
type session struct {
	*link
	Adapter
	name   string // of its bot, among all services
	ledger *ledger
	work   sync.WaitGroup // its outbox, and commands
}

// connect carries messages until the token is refused or ctx ends.
func (l *link) connect(ctx context.Context, token string) error {
	menu := l.hub.Commands()
	adapter, bot, err := l.hub.open(ctx, l.entry, token, menu)
	if err != nil {
		return err
	}
	if bot.ID != l.entry.Bot { // the token came untested: by a conversion, a restore or `secret set`
		if err := l.hub.change(l, func(entry *home.Channel) { entry.SetBot(bot.ID) }); err != nil {
			l.log.Warn("the bot's id was not stored", "cause", err)
		}
		if l.hub.Sync(); ctx.Err() != nil { // a new link takes over
			return ctx.Err()
		}
	}
	l.mu.Lock()
	l.bot = bot
	l.mu.Unlock()
	s := &session{link: l, Adapter: adapter, name: botName(l.entry.Type, bot)}
	l.report(receiving, nil)
	ctx, cancel := context.WithCancel(ctx)
	defer s.work.Wait()
	defer cancel()
	s.work.Go(func() { s.keepMenu(ctx, menu) })
	if l.entry.Chat != "" {
		if s.ledger, err = openLedger(l.hub.Home.Life, s.name, l.entry, l.began); err != nil {
			return (&outbox{session: s}).despite(ctx, err)
		}
		// What is older may have been acted on where she ran before a restore or a conversion.
		if dated, ok := adapter.(Dated); ok && s.ledger.place().Heard == "" {
			if err := s.ledger.save(func(p *place) { p.Heard = dated.IDAt(l.began) }); err != nil {
				l.log.Warn("her place in the chat was not stored", "cause", err)
			}
		}
		s.work.Go(func() { (&outbox{session: s}).run(ctx) })
	}
	for retry := (backoff{pace: l.hub.pace()}); ; {
		began := time.Now()
		err := s.receive(ctx)
		if ctx.Err() != nil || errors.Is(err, ErrRefused) {
			return err
		}
		if time.Since(began) > steady*retry.pace {
			retry.reset()
		}
		l.report(receiving, err)
		retry.wait(ctx, err)
	}
}

func botName(kind string, bot Bot) string { return kind + ":" + bot.ID }

// open asks the service who a token is.
func (o Options) open(ctx context.Context, entry home.Channel, token string, commands []Command) (Adapter, Bot, error) {
	kind, known := o.kind(entry.Type)
	if !known {
		return nil, Bot{}, &Trouble{Kind: ErrRefused, Sentence: fmt.Sprintf("eternego has no channel of the kind %[1]s; remove it with `eternego channel remove %[1]s`", entry.Type)}
	}
	adapter, err := kind.Open(Account{Token: token, URL: entry.URL, Silence: o.Silence})
	if err != nil {
		return nil, Bot{}, err
	}
	bot, err := adapter.Check(ctx, commands)
	return adapter, bot, err
}

// backoff waits twice as long each time, and never less than the service asks.
type backoff struct{ pace, last time.Duration }

func (b *backoff) reset() { b.last = 0 }

func (b *backoff) wait(ctx context.Context, cause error) {
	b.last = min(max(b.pace, 2*b.last), longestWait*b.pace)
	sleep(ctx, max(b.last, retryAfter(cause)))
}

func retryAfter(err error) time.Duration {
	if trouble, ok := errors.AsType[*Trouble](err); ok {
		return trouble.RetryAfter
	}
	return 0
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
