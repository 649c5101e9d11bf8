package console

import (
	"fmt"
	"math"
	"strings"

	"eternego/home"
)

// Style is how text looks.
type Style int

// The styles.
const (
	Plain Style = iota
	Strong
	Faint
	Bad
	Urgent
	styles
)

// Colours is how much colour a terminal is given.
type Colours int

// The kinds of terminal.
const (
	OwnColours Colours = iota // the few of its theme
	NoColours
	TrueColours
)

func coloursOf(getenv func(string) string) Colours {
	switch told := strings.ToLower(getenv("COLORTERM")); {
	case getenv("NO_COLOR") != "":
		return NoColours
	case told == "truecolor" || told == "24bit" || strings.HasSuffix(getenv("TERM"), "-direct") || getenv("WT_SESSION") != "":
		return TrueColours
	}
	return OwnColours
}

// Wear gives what is printed from now on a skin, with one of its accents. The ground and plain text stay the terminal's.
func (s *Screen) Wear(skin home.Skin, accent int) {
	switch grey := skin.Accents[accent] == skin.Quiet; {
	case s.Colours == NoColours:
		s.codes = [styles]string{Strong: "1"}
	case s.Colours == TrueColours && grey:
		s.codes = [styles]string{Strong: "1", Faint: ink(skin.Quiet), Bad: "1", Urgent: "1"}
	case s.Colours == TrueColours:
		s.codes = [styles]string{Strong: "1;" + ink(skin.Accents[accent]), Faint: ink(skin.Quiet), Bad: ink(skin.Bad), Urgent: ink(skin.Accents[0])}
	case grey:
		s.codes = [styles]string{Strong: "1", Faint: "2", Bad: "1", Urgent: "1"}
	default: // yellow could not be read on white
		s.codes = [styles]string{Strong: "1", Faint: "2", Bad: "31", Urgent: "35"}
	}
}

// Nobody tells us the terminal's ground. Between these luminances, a colour has a contrast of 3.5 or more on both white and black.
const darkest, lightest = 0.15, 0.24

// ink returns the code for a colour, given as #rrggbb, made as much lighter or darker as any ground needs.
func ink(colour string) string {
	var r, g, b float64
	for i, channel := range []*float64{&r, &g, &b} {
		var level uint8
		_, _ = fmt.Sscanf(colour[1+2*i:3+2*i], "%x", &level) // a skin is ours, or has been checked
		*channel = math.Pow((float64(level)/255+0.055)/1.055, 2.4)
	}
	luminance := 0.2126*r + 0.7152*g + 0.0722*b
	level := func(light float64) int {
		light *= min(max(luminance, darkest), lightest) / luminance
		return int(math.Round(255 * (1.055*math.Pow(min(light, 1), 1/2.4) - 0.055)))
	}
	return fmt.Sprintf("38;2;%d;%d;%d", level(r), level(g), level(b))
}

func (s *Screen) styled(style Style, text string) string {
	if s.codes[style] == "" || text == "" {
		return text
	}
	return "\x1b[" + s.codes[style] + "m" + text + "\x1b[m"
}
