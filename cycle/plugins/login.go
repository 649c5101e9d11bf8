package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const loginTime = 10 * time.Minute

// OAuthClient is how eternego is known to a service that lets no client register itself.
type OAuthClient struct {
	ID     string `json:"client_id,omitempty"`
	Secret string `json:"client_secret,omitempty" writeOnly:"true"`
	Port   int    `json:"port,omitempty" minimum:"0" maximum:"65535" doc:"Of the redirect URL, http://127.0.0.1:PORT/callback; a free one if left out."`
}

// login is a sign-in under way.
type login struct {
	cancel  context.CancelFunc
	asked   chan struct{} // closed once address is set
	address string
	back    chan url.Values
	over    chan struct{} // closed once err is set
	err     error
}

// Login begins a sign-in by OAuth, and returns once its report has the address to open in a browser. That browser is sent
// back to a port on this machine, which is open until then, and for ten minutes at most.
func (s *Shelf) Login(ctx context.Context, p *Plugin, client OAuthClient) error {
	if p.URL == "" {
		return p.blame(errors.New("is not reached at a URL, so there is nowhere to sign in"))
	}
	l := &login{asked: make(chan struct{}), back: make(chan url.Values, 1), over: make(chan struct{})}
	lasting, cancel := context.WithTimeout(s.ctx, loginTime)
	l.cancel = cancel
	before, _ := s.logins.Swap(p.ID, l)
	s.running.Go(func() {
		defer close(l.over)
		defer cancel()
		if before, ok := before.(*login); ok { // it may hold the port
			before.cancel()
			<-before.over
		}
		if err := s.signIn(lasting, p, client, l); err != nil {
			l.err = p.blame(fmt.Errorf("could not be signed in to: %s", oneLine(s.scrub(err.Error()), 400)))
		} else {
			_ = s.Check(lasting, p, "") // its report tells of a failure
		}
	})
	select {
	case <-l.asked:
		return nil
	case <-l.over:
		return l.err
	case <-ctx.Done():
		cancel()
		return ctx.Err()
	}
}

// AwaitLogin returns when the sign-in under way is over. A browser on another machine cannot come back, so landed may be the address that it ended at.
func (s *Shelf) AwaitLogin(ctx context.Context, p *Plugin, landed string) error {
	l := s.loginOf(p)
	if l == nil {
		return p.blame(fmt.Errorf("has no sign-in under way; begin one with `eternego plugin login %s`", p.ID))
	}
	if landed = strings.TrimSpace(landed); landed != "" {
		if address, err := url.Parse(landed); err != nil || !l.take(address.Query()) {
			return errors.New("that is not where this sign-in ended; copy the whole address from the browser's bar")
		}
	}
	select {
	case <-l.over:
		return l.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Shelf) loginOf(p *Plugin) *login {
	stored, _ := s.logins.Load(p.ID)
	l, _ := stored.(*login)
	return l
}

func closed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// asks returns a parameter of the address that is to be opened.
func (l *login) asks(name string) string {
	address, _ := url.Parse(l.address) // it was checked
	return address.Query().Get(name)
}

// take accepts only the answer that carries this sign-in's state.
func (l *login) take(answer url.Values) bool {
	if !closed(l.asked) || answer.Get("state") != l.asks("state") {
		return false
	}
	select {
	case l.back <- answer:
	default:
	}
	return true
}

func (l *login) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !l.take(r.URL.Query()) {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte("eternego has the answer. You can close this tab.\n")) // a browser that has gone needs none
}

func (l *login) fetch(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	if !webAddress(args.URL) {
		return nil, errors.New("its page for that is no web address")
	}
	l.address = args.URL
	close(l.asked)
	select {
	case answer := <-l.back:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the service said no (%s)", cmp.Or(answer.Get("error_description"), answer.Get("error")))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, errors.New("it was not finished in time; begin again")
	}
}

func (s *Shelf) signIn(ctx context.Context, p *Plugin, client OAuthClient, l *login) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", client.Port))
	if err != nil {
		return err
	}
	server := &http.Server{Handler: l, ReadHeaderTimeout: oauthTime}
	s.running.Go(func() { _ = server.Serve(listener) })
	defer func() {
		parting, done := context.WithTimeout(ctx, graceTime)
		defer done()
		_, _ = server.Shutdown(parting), server.Close()
	}()
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: "http://" + listener.Addr().String() + "/callback", AuthorizationCodeFetcher: l.fetch,
		RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: oauthTime},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			s.renewing.Lock()
			defer s.renewing.Unlock()
			kept := signIn{token, c.ClientID, c.ClientSecret, c.Endpoint.TokenURL, c.Endpoint.AuthStyle, p.URL, l.asks("resource")}
			return oauth2.StaticTokenSource(token), (&account{shelf: s, plugin: p.ID}).write(kept)
		},
	}
	if config.PreregisteredClient = (&oauthex.ClientCredentials{ClientID: client.ID}); client.Secret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: client.Secret}
	}
	if client.ID == "" {
		config.PreregisteredClient, config.DynamicClientRegistrationConfig = nil, &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "eternego", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	// The refusal of a request without a token says where to sign in.
	given, _ := s.secretsOf(p)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, (&run{plugin: p, given: given}).expand(p.URL), strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := config.Client.Do(request) //nolint:bodyclose // Authorize closes it
	if err != nil {
		return err
	}
	if err = handler.Authorize(ctx, request, response); !closed(l.asked) {
		return fmt.Errorf("it offers no sign-in that eternego can begin by itself (%w); give --client-id, or add it with a token", cmp.Or(err, errors.New(response.Status)))
	}
	return err
}
