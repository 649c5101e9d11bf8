package disk

import (
	"regexp"
	"strings"
)

// Portable returns a file name made of someone's words in a form that Windows takes too.
// It does so on every system, since her home may be restored on any.
func Portable(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>:"/\|?*`, r) {
			return '_'
		}
		return r
	}, name)
	kept := strings.TrimRight(name, ". ")
	device := regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])( *(?:\.|$))`)
	return device.ReplaceAllString(kept+strings.Repeat("_", len(name)-len(kept)), "${1}_$2")
}
