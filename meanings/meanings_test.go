package meanings

import (
	"errors"
	"testing"

	"eternego/home"
)

func TestSheRevisesOnlyWhatSheWroteAndNobodyChanged(t *testing.T) {
	root, err := home.OpenRoot(t.TempDir())
	h := root.Home("ada")
	defer h.Close() //nolint:errcheck // it is thrown away
	catalogue := Open(h)
	steps := func(intention string) (Instruction, string) {
		instruction, _, _ := catalogue.Find(intention)
		return instruction, instruction.Path
	}
	err = errors.Join(err, h.Furnish(), h.Life.Create(), h.Write("meanings/making-tea.md", "# Brewing\nBy hand."),
		catalogue.Learn("Making ../tea", "A lesson.", "Hers."), catalogue.Learn("MAKING TEA!", "Another.", "A twin."))
	handWritten, _ := steps("brewing")
	learned, first := steps("making tea")
	err = errors.Join(err, catalogue.Revise(handWritten, "Revised."), catalogue.Revise(learned, "Revised."), catalogue.Revise(learned, "From a stale copy."))
	_, byHand := steps("brewing")
	_, last := steps("making tea")
	if all, _ := catalogue.All(); err != nil || len(all) != 2 || first != "Hers." || byHand != "By hand." || last != "Revised." {
		t.Errorf("the instructions are %+v, %v", all, err)
	}
}
