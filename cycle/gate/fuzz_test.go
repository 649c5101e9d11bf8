package gate

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAPatternReachesOnlyBelowItsBase(f *testing.F) {
	f.Add("/work/*/src", "/work/a/src/main.go")
	f.Add(`/a[/\*?`, "/a[/.hidden")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		pattern, path = filepath.Clean(separator+pattern), filepath.Clean(separator+path)
		r := splitPattern(pattern)
		if r.cover(path) && (!within(path, r.base) || strings.Count(path, separator) < strings.Count(pattern, separator)) {
			t.Errorf("%q reaches %q", pattern, path)
		}
	})
}

func FuzzHost(f *testing.F) {
	f.Add("https://user@Example.org:8080/page")
	f.Add("[::1]:80")
	f.Fuzz(func(t *testing.T, typed string) {
		if address, err := parseHost(typed); err == nil && strings.ContainsAny(address.Host, "/@ \n") {
			t.Errorf("%q is read as the host %q", typed, address.Host)
		}
	})
}
