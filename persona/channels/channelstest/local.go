package channelstest

import (
	"net"
	"net/url"

	"eternego/persona/channels"
)

// NotLocal is the trouble of a channel that a test would have connected to a real service.
const NotLocal = "a test connects only to a service on this machine"

// Local returns kinds that refuse any account whose URL is not on loopback, such as that of a converted Python home.
func Local(kinds []channels.Kind) (local []channels.Kind) {
	for _, kind := range kinds {
		open := kind.Open
		kind.Open = func(account channels.Account) (channels.Adapter, error) {
			if address, err := url.Parse(account.URL); err != nil || !net.ParseIP(address.Hostname()).IsLoopback() {
				return nil, &channels.Trouble{Kind: channels.ErrRefused, Sentence: NotLocal}
			}
			return open(account)
		}
		local = append(local, kind)
	}
	return local
}
