package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// accountSecret cannot be the name of a secret that a manifest asks for.
const accountSecret = "sign-in"

const oauthTime = 30 * time.Second

// account is a sign-in to a plugin's server by OAuth. It lies among the plugin's secrets.
type account struct {
	shelf  *Shelf
	plugin string
}

// signIn is an account as it is stored.
type signIn struct {
	Token        *oauth2.Token    `json:"token"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	For          string           `json:"for"`                // the URL in the manifest; the token goes to no other
	Resource     string           `json:"resource,omitempty"` // as the server names itself, which a renewal must repeat
}

// renewal is the request for a fresh token. oauth2's own has no place for the resource.
func (s *signIn) renewal() *clientcredentials.Config {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {s.Token.RefreshToken}}
	if s.Resource != "" {
		form.Set("resource", s.Resource)
	}
	return &clientcredentials.Config{ClientID: s.ClientID, ClientSecret: s.ClientSecret, TokenURL: s.TokenURL, AuthStyle: s.AuthStyle, EndpointParams: form}
}

func errSignIn(id string) error {
	return fmt.Errorf("wants you to sign in; do that with `eternego plugin login %s`", id)
}

func (s *Shelf) accountOf(p *Plugin) *account {
	a := &account{shelf: s, plugin: p.ID}
	if kept, ok := a.read(); !ok || kept.For != p.URL {
		return nil
	}
	return a
}

func (a *account) read() (kept signIn, ok bool) {
	text, _, err := a.shelf.root.Secrets().Find(SecretName(a.plugin, accountSecret))
	return kept, err == nil && json.Unmarshal([]byte(text), &kept) == nil && kept.Token != nil
}

func (a *account) write(kept signIn) error {
	data, err := json.Marshal(kept)
	if err == nil {
		_, err = a.shelf.root.Secrets().Set(SecretName(a.plugin, accountSecret), string(data))
	}
	return err
}

// token returns an access token, and renews it if it has lapsed or is the one refused.
// A renewal is finished and stored even if the caller has left, since a refresh token may work only once.
func (a *account) token(ctx context.Context, refused string) (string, error) {
	a.shelf.renewing.Lock()
	defer a.shelf.renewing.Unlock()
	kept, ok := a.read()
	if !ok {
		return "", errSignIn(a.plugin)
	}
	if !kept.Token.Valid() || kept.Token.AccessToken == refused {
		if kept.Token.RefreshToken == "" {
			return "", errSignIn(a.plugin)
		}
		client := &http.Client{Timeout: oauthTime, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		fresh, err := kept.renewal().Token(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, client))
		if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok && answer.Response.StatusCode < 500 && answer.Response.StatusCode != http.StatusTooManyRequests {
			return "", errSignIn(a.plugin)
		} else if ok { // its words could quote the token
			err = errors.New(answer.Response.Status)
		}
		if kept.Token = fresh; err == nil {
			err = a.write(kept)
		}
		if err != nil {
			return "", fmt.Errorf("could not renew its sign-in (%w)", err)
		}
	}
	return kept.Token.AccessToken, nil
}
