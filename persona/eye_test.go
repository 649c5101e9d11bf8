package persona_test

import (
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/persona/personatest"
)

func TestAMindWhoseServerDropsThePictureGivesNoReportOfIt(t *testing.T) {
	w := personatest.New(t, nil)
	must(t, w.Home.Workspace.Write("pier.png", smallPicture()))
	w.Model.Follow(func(h model.Heard) model.Answer {
		switch {
		case strings.Contains(h.System, "answer only NO PICTURE"):
			return model.Say("No picture.")
		case len(results(h)) == 0:
			return model.Call("look", `{"path":"pier.png"}`)
		}
		return model.Say("Sorry.")
	})
	w.Say("Which bird is it?")
	wantIn(t, w.LastRequest().Last().Text, "cannot look at pictures", "config set eye.name")
}
