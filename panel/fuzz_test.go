package panel_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"eternego/panel"
	"eternego/panel/pages"
)

func FuzzOnlyATypedAddressLeadsBeyondLoopback(f *testing.F) {
	for _, seed := range []string{":5370", " LOCALHOST:0", "0:80", "[::ffff:0:0]:1", "[::%lo]:1", "0.0.0.0:5370"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) { // it opens no socket
		address, err := panel.SpelledOut(typed)
		if err != nil {
			return
		}
		at, err := netip.ParseAddrPort(address)
		everywhere := at.Addr().WithZone("").Unmap().IsUnspecified()
		if err != nil || everywhere && !strings.Contains(typed, "0.0.0.0") {
			t.Errorf("%q is read as %q, %v", typed, address, err)
		}
	})
}

func FuzzHerMarkdownRunsAndLoadsNothing(f *testing.F) {
	f.Add("# a\n[![b](http://c.test/d \"e\")](javascript:f) <img src=g> www.h.test\n\n|i|\n|-:|\n|~~j~~|\n\n```k\" onclick=\"l\nm\n```\n7. n")
	tags := strings.Fields("p br hr h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code em strong del a table thead tbody tr th td")
	attributes := strings.Fields("href title target rel class align start")
	f.Fuzz(func(t *testing.T, source string) {
		for page := html.NewTokenizer(strings.NewReader(string(pages.Markdown(source)))); page.Next() != html.ErrorToken; {
			token := page.Token()
			strange := slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
				return !slices.Contains(attributes, a.Key) || a.Key == "href" && strings.HasPrefix(strings.ToLower(a.Val), "javascript:")
			})
			if token.Type != html.TextToken && (strange || !slices.Contains(tags, token.Data)) {
				t.Errorf("%q makes %s", source, token)
			}
		}
	})
}
