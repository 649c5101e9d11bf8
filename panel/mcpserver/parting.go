package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"eternego/home/bell"
)

// grace is how long answers may still come once the input has ended.
const grace = 5 * time.Second

// parting is a transport that answers what was asked before its input ended, as a script
// that pipes requests in expects. The SDK alone would drop those answers.
type parting struct{ mcp.Transport }

func (p parting) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := p.Transport.Connect(ctx)
	return &owing{Connection: conn, answered: bell.New()}, err
}

type owing struct {
	mcp.Connection
	owed     atomic.Int64
	answered bell.Bell
}

func (o *owing) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := o.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		o.owed.Add(1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("its input is not MCP (%w); have an MCP client run this, which sends one JSON-RPC message a line", err)
	}
	for over := time.After(grace); err != nil && o.owed.Load() > 0; {
		select {
		case <-o.answered:
		case <-over:
			return nil, err
		}
	}
	return message, err
}

func (o *owing) Write(ctx context.Context, message jsonrpc.Message) error {
	err := o.Connection.Write(ctx, message)
	if _, ok := message.(*jsonrpc.Response); ok {
		o.owed.Add(-1)
		o.answered.Ring()
	}
	return err
}
