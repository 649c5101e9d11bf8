package panel_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"eternego/panel"
	"eternego/panel/api"
	"eternego/persona/personatest"
)

func TestTheLinkInABrowsersCommandLineIsOfNoUseToAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can connect as two users")
	}
	handler := panel.New(panel.Options{Roster: personatest.New(t, nil).Roster})
	server := httptest.NewServer(handler)
	defer server.Close()
	as := func(user int, method, path, credential string) (status int, link api.Link) {
		dial := func(_ context.Context, network, address string) (net.Conn, error) {
			runtime.LockOSThread()  // the thread ends with this goroutine
			_ = unix.Setfsuid(user) // a socket is of the user whose files its thread would make
			return net.Dial(network, address)
		}
		request, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, nil)
		must(t, err)
		request.Header.Set("Authorization", credential)
		response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
		must(t, err)
		defer response.Body.Close()
		_ = json.NewDecoder(response.Body).Decode(&link) // a page has none
		return response.StatusCode, link
	}
	const person, other = 60001, 60002
	_, opened := as(person, "POST", "/api/link?own=true", bearer)
	_, printed := as(person, "POST", "/api/link", bearer)
	afar, refused := httptest.NewRequestWithContext(t.Context(), "GET", server.URL+opened.Path, nil), httptest.NewRecorder()
	if handler.ServeHTTP(refused, afar); refused.Code != http.StatusUnauthorized {
		t.Fatalf("from an address that is not loopback it got %d", refused.Code)
	}
	stolen, _ := as(other, "GET", opened.Path, "")
	own, _ := as(person, "GET", opened.Path, "")
	given, _ := as(other, "GET", printed.Path, "")
	if stolen != http.StatusUnauthorized || own != http.StatusSeeOther || given != http.StatusSeeOther {
		t.Errorf("another user got %d, its own user %d, and one who was given the printed link %d", stolen, own, given)
	}
}
