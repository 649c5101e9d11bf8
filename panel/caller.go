package panel

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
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
	near, far := listed(theirs), listed(ours.AddrPort())
	for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(file) // then it is not known
		for line := range strings.Lines(string(table)) {
			if socket := strings.Fields(line); len(socket) > user && slices.Contains(near, socket[local]) && slices.Contains(far, socket[remote]) {
				return socket[user]
			}
		}
	}
	return ""
}

// listed returns how the two tables of sockets write an address.
func listed(at netip.AddrPort) (forms []string) {
	for _, ip := range []netip.Addr{at.Addr().Unmap(), netip.AddrFrom16(at.Addr().As16())} {
		var words string
		for word := range slices.Chunk(ip.AsSlice(), 4) {
			words += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(word))
		}
		forms = append(forms, fmt.Sprintf("%s:%04X", words, at.Port()))
	}
	return forms
}
