package client

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MCP connects to the daemon's MCP server. Its Token may be a key.
func (c Client) MCP(ctx context.Context, version string) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{
		Endpoint: strings.TrimRight(c.URL, "/") + "/mcp", HTTPClient: &http.Client{Transport: bearing{c}}, DisableStandaloneSSE: true, MaxRetries: -1,
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "eternego", Version: version}, nil).Connect(ctx, transport, nil)
	if refused, ok := errors.AsType[*Refused](err); ok {
		return nil, refused
	}
	if lost, ok := errors.AsType[*Lost](err); ok {
		return nil, lost
	}
	return session, err
}

// bearing sends the token, and keeps the sentence of a refusal, which the SDK would drop.
// A redirect counts as one, so the token goes nowhere else.
type bearing struct{ Client }

func (b bearing) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.Token)
	response, err := http.DefaultTransport.RoundTrip(request)
	switch {
	case err != nil:
		return nil, b.lost(request.Context(), err)
	case response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusRequestEntityTooLarge:
		return response, nil // the last two are the protocol's own
	}
	defer response.Body.Close()
	return nil, b.refusal(response)
}
