package channelstest

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
)

var (
	telegramTag    = regexp.MustCompile(`^<(?:(b|i|u|s|pre|code|blockquote)|(a) href="(?i:https?)://[^"<>]+"|(code) class="language-[^"<>]+"|/([a-z]+))>`)
	telegramEntity = regexp.MustCompile(`^&(?:lt|gt|amp|quot|#[0-9]+|#x[0-9a-fA-F]+);`)
)

// TelegramText returns the Bot API's HTML as a person reads it, or what in it breaks the API's rules or mentions someone.
func TelegramText(raw string) (string, error) {
	var text strings.Builder
	var open []string
	for rest := raw; rest != ""; {
		plain := strings.IndexAny(rest, "<>&")
		if plain < 0 {
			plain = len(rest)
		}
		text.WriteString(rest[:plain])
		if rest = rest[plain:]; rest == "" {
			break
		}
		if entity := telegramEntity.FindString(rest); entity != "" {
			text.WriteString(html.UnescapeString(entity))
			rest = rest[len(entity):]
			continue
		}
		tag := telegramTag.FindStringSubmatch(rest)
		if tag == nil {
			return "", fmt.Errorf("unsupported tag or unescaped character at %.20q", rest)
		}
		rest = rest[len(tag[0]):]
		switch name, closes := tag[1]+tag[2]+tag[3], tag[4]; {
		case closes == "" && telegramNests(open, name):
			open = append(open, name)
		case len(open) > 0 && open[len(open)-1] == closes:
			open = open[:len(open)-1]
		default:
			return "", fmt.Errorf("%s cannot stand inside %v", tag[0], open)
		}
	}
	if len(open) > 0 {
		return "", fmt.Errorf("can't find end tag corresponding to start tag %q", open[0])
	}
	return text.String(), nil
}

func telegramNests(open []string, tag string) bool {
	unquoted := slices.DeleteFunc(slices.Clone(open), func(name string) bool { return name == "blockquote" })
	switch tag {
	case "blockquote":
		return len(open) == 0
	case "pre":
		return len(unquoted) == 0
	case "code":
		return len(unquoted) == 0 || slices.Equal(unquoted, []string{"pre"})
	}
	return !slices.Contains(open, "pre") && !slices.Contains(open, "code") && (tag != "a" || !slices.Contains(open, "a"))
}
