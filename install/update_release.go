package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"strings"
	"time"

	"aead.dev/minisign"
	"golang.org/x/mod/semver"

	"eternego/home"
)

const (
	sumsFile      = "SHA256SUMS"
	largestUpdate = 512 << 20
)

// ErrNoSource is the error of an update when nobody has said where releases come from.
var ErrNoSource = errors.New("no address for updates is set, so none was contacted; set one with `eternego update from URL --key KEY`")

// source is home.Updates, checked.
type source struct {
	shelf
	key   minisign.PublicKey
	every time.Duration
}

func sourceOf(from home.Updates) (s source, err error) {
	s.shelf = shelf{strings.TrimSuffix(strings.TrimSpace(from.URL), sumsFile), "check the address, the connection and the free disk space"}
	if s.url == "" {
		return s, ErrNoSource
	}
	if address, err := url.Parse(s.url); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return s, errors.New("the address for updates must be a URL with no password in it, like https://example.org/eternego/latest")
	}
	if s.key.UnmarshalText([]byte(lastLine(from.Key))) != nil {
		return s, errors.New("the key for updates is not a minisign public key; give the line that starts with RW, or the .pub file that holds it")
	}
	if from.Every != "" {
		if s.every, err = time.ParseDuration(strings.ToLower(strings.TrimSpace(from.Every))); err != nil || s.every < time.Hour {
			return s, fmt.Errorf("%q is no time between updates; give hours, at least one, as in 24h", from.Every)
		}
	}
	return s, nil
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:])
}

// UpdateFrom checks and stores where releases come from. It contacts nothing.
func UpdateFrom(root home.Root, from home.Updates) error {
	s, err := sourceOf(from)
	if err != nil {
		return err
	}
	return root.SetUpdates(home.Updates{URL: s.url, Key: s.key.String(), Every: from.Every})
}

// offer is the release at a source, for this system.
type offer struct {
	parcel
	version, folder string
}

// offer believes nothing but what is signed. The version is part of that, so an old release cannot pass for a new one.
func (s source) offer(ctx context.Context) (best offer, err error) {
	sums, err := s.read(ctx, sumsFile)
	if err != nil {
		return best, err
	}
	signature, err := s.read(ctx, sumsFile+".minisig")
	if err != nil {
		return best, err
	}
	if !minisign.Verify(s.key, sums, signature) {
		return best, fmt.Errorf("the release at %s is not signed with your key, so nothing was taken from it; ask its publisher whether the key has changed", s.url)
	}
	system, ending := "_"+runtime.GOOS+"_"+runtime.GOARCH, ".tar.gz"
	if runtime.GOOS == "windows" {
		ending = ".zip"
	}
	for name, checksum := range checksums(sums) {
		rest, ours := strings.CutPrefix(name, "eternego_")
		if version, fits := strings.CutSuffix(rest, system+ending); ours && fits && newer("v"+version, best.version) {
			best = offer{parcel{"v" + version, name, checksum, largestUpdate}, "v" + version, strings.TrimSuffix(name, ending)}
		}
	}
	if best.version == "" {
		return best, fmt.Errorf("the release at %s has nothing for %s on %s; ask its publisher for that", s.url, runtime.GOOS, runtime.GOARCH)
	}
	return best, nil
}

// newer orders builds between two tags too, by the time after their +. What is no version is older than any.
func newer(a, b string) bool {
	return cmp.Or(semver.Compare(a, b), strings.Compare(semver.Build(a), semver.Build(b))) > 0
}
