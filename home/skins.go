package home

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
)

// Skin is the colours of the panel and the terminal, each as #rrggbb.
type Skin struct {
	Name    string    `json:"name"`
	Dark    bool      `json:"dark"`
	Ground  string    `json:"ground"`
	Raised  string    `json:"raised"`
	Line    string    `json:"line"`
	Text    string    `json:"text"`
	Quiet   string    `json:"quiet"`
	Good    string    `json:"good"`
	Bad     string    `json:"bad"`
	Accents [6]string `json:"accents"` // each persona has one
}

// Skins lists those that are built in; the first is the usual one.
func Skins() []Skin {
	const grey = "#9a9a98"
	return []Skin{
		{"default", true, "#0f0f0f", "#191918", "#2c2c2a", "#e8e8e6", grey, "#8fc79a", "#f0968a", [6]string{"#e0a878", "#9cc5a1", "#9db8e0", "#d9a3bd", "#d8c580", "#b7a8e0"}},
		{"mono", true, "#0f0f0f", "#191918", "#2c2c2a", "#e8e8e6", grey, grey, "#e8e8e6", [6]string{grey, grey, grey, grey, grey, grey}},
		{"paper", false, "#fafaf7", "#f0efe9", "#dcdad1", "#1a1a1a", "#5f5e59", "#2c6b3c", "#a8321f", [6]string{"#8f4a14", "#2f6a3d", "#2d5794", "#973a67", "#6f5a0c", "#5d4aa0"}},
	}
}

// SkinNames lists their names, and those of more.
func SkinNames(more ...Skin) (names []string) {
	for _, skin := range append(Skins(), more...) {
		names = append(names, skin.Name)
	}
	return names
}

// SkinNamed returns the skin of that name in any letter case, built in or among more. With an error comes the usual one.
func SkinNamed(name string, more ...Skin) (Skin, error) {
	for _, skin := range append(Skins(), more...) {
		if strings.EqualFold(skin.Name, strings.TrimSpace(name)) {
			return skin, nil
		}
	}
	return Skins()[0], fmt.Errorf("there is no skin called %.40q; choose from %s", name, strings.Join(SkinNames(more...), ", "))
}

// Check says why a skin from outside cannot be used. One that passes is safe in a style sheet and on a terminal.
func (s Skin) Check() error {
	if fits, _ := regexp.MatchString(`^[a-z][a-z0-9_-]{0,31}$`, s.Name); !fits {
		return fmt.Errorf("%.40q cannot name a skin; use up to 32 small letters, digits, - and _, with a letter first", s.Name)
	}
	for _, colour := range append(s.Accents[:], s.Ground, s.Raised, s.Line, s.Text, s.Quiet, s.Good, s.Bad) {
		if len(colour) != len("#rrggbb") || colour[0] != '#' || strings.Trim(colour[1:], "0123456789abcdefABCDEF") != "" {
			return fmt.Errorf("the skin %s has %.40q for a colour; write each like #1a2b3c", s.Name, colour)
		}
	}
	return nil
}

// Accent returns which of a skin's accents a persona has.
func Accent(id string) int { return int(crc32.ChecksumIEEE([]byte(id)) % uint32(len(Skin{}.Accents))) }
