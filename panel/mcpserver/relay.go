package mcpserver

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Relay serves a transport such as stdio until its client leaves, by passing each request on to a daemon.
// It decides nothing itself. It dials anew each time, so a client outlives the daemon's restart.
func Relay(ctx context.Context, transport mcp.Transport, version string, dial func(context.Context) (*mcp.ClientSession, error)) error {
	pass := func(ctx context.Context, ask func(*mcp.ClientSession) (mcp.Result, error)) (mcp.Result, error) {
		daemon, err := dial(ctx)
		if err != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
		}
		defer daemon.Close() //nolint:errcheck // it has no session to end
		answer, err := ask(daemon)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeInvalidParams {
			return nil, refusal
		}
		return answer, err
	}
	server := newServer(version)
	server.AddReceivingMiddleware(patient, func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			switch request := request.(type) { // what belongs to one protocol version is left behind, both ways
			case *mcp.ListToolsRequest:
				return pass(ctx, func(daemon *mcp.ClientSession) (mcp.Result, error) {
					listed, err := daemon.ListTools(ctx, nil)
					if err != nil {
						return nil, err
					}
					return &mcp.ListToolsResult{Tools: listed.Tools, Cacheable: listed.Cacheable}, nil
				})
			case *mcp.CallToolRequest:
				return pass(ctx, func(daemon *mcp.ClientSession) (mcp.Result, error) {
					call := &mcp.CallToolParams{Name: request.Params.Name}
					if len(request.Params.Arguments) > 0 {
						call.Arguments = request.Params.Arguments
					}
					got, err := daemon.CallTool(ctx, call)
					if err != nil {
						return nil, err
					}
					return &mcp.CallToolResult{Content: got.Content, StructuredContent: got.StructuredContent, IsError: got.IsError}, nil
				})
			}
			return next(ctx, method, request)
		}
	})
	return server.Run(ctx, parting{transport})
}
