package panel

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
)

// userOf returns the id of the user whose program has connected from an address of this machine, or "" if the system does not say.
// Only Linux does.
func userOf(ctx context.Context, from string) string {
	theirs, err := netip.ParseAddrPort(from)
	ours, ok := ctx.Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if err != nil || !ok || !theirs.Addr().Unmap().IsLoopback() {
		return ""
	}
	const local, remote, user = 1, 2, 7
	for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(file) // then it is not known
		for line := range strings.Lines(string(table)) {
			if socket := strings.Fields(line); len(socket) > user &&
				strings.HasSuffix(socket[local], fmt.Sprintf(":%04X", theirs.Port())) && strings.HasSuffix(socket[remote], fmt.Sprintf(":%04X", ours.Port)) {
				return socket[user]
			}
		}
	}
	return ""
}
