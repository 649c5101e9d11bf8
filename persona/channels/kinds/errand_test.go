package kinds_test

import (
	"testing"

	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/board"
)

// errandThatAsks sets p on an errand that needs approval, and returns her reply once it comes.
func errandThatAsks(c *chat, p *persona.Persona) <-chan string {
	c.Model.Follow(model.InOrder(model.Call("write_file", model.Args("path", c.T.TempDir()+"/note", "content", "x")), model.Say("I have asked."), model.Say("It is written.")))
	reply := make(chan string, 1)
	go func() {
		result, _ := p.Errand(c.T.Context(), persona.Errand{Kind: life.ForBoard, From: "the board", Text: "write the note"})
		reply <- result.Reply
	}()
	return reply
}

func TestAnErrandAsksInTheChatAndSaysNothingElseThere(t *testing.T) {
	paired(t, func(t *testing.T, c *chat) {
		reply := errandThatAsks(c, c.Persona)
		c.next("for a todo on the board")
		c.until("she waits", func() bool { return len(c.Model.Heard()) == 2 })
		c.Press(owner, "Once")
		if got := <-reply; got != "It is written." {
			t.Errorf("her reply is %q", got)
		}
		c.Model.Follow(echo)
		c.nothingMore()
	})
}

func TestARunAsksAndIsHandedBackInHerOwnChat(t *testing.T) {
	c := openChat(t, "telegram")
	c.pair()
	c.Model.Follow(model.InOrder(model.Call("write_file", model.Args("path", t.TempDir()+"/note", "content", "x")), model.Say("I have asked."), model.Say("FAIL: I may not write.")))
	project, err := c.Roster.Board().CreateProject(board.Person(), board.ProjectDraft{Name: "Garden", Template: "work-review", Persona: "Ada"})
	must(t, err)
	_, err = c.Roster.Board().AddTodo(board.Person(), project.ID, board.TodoDraft{Title: "Dig"})
	must(t, err)
	c.next("for a todo on the board")
	c.until("she waits", func() bool { return len(c.Model.Heard()) == 2 })
	c.Press(owner, "No")
	if !testing.Short() { // hand-backs are gathered for some seconds
		c.next("I may not write")
	}
}

func TestOneWithNoChatIsHeardThroughAnother(t *testing.T) {
	c := openChat(t, "telegram")
	c.pair()
	bo := c.Create("Bo")
	reply := errandThatAsks(c, bo.Persona)
	c.next("Bo waits for your approval")
	must(t, bo.Restart())
	<-reply
	if testing.Short() { // hand-backs are gathered for some seconds
		return
	}
	c.Model.Follow(func(model.Heard) model.Answer { return model.Say("FAIL: there is no spade.") })
	project, err := c.Roster.Board().CreateProject(board.Person(), board.ProjectDraft{Name: "Garden", Template: "work-review", Persona: "Bo"})
	must(t, err)
	_, err = c.Roster.Board().AddTodo(board.Person(), project.ID, board.TodoDraft{Title: "Dig"})
	must(t, err)
	c.next("Handed back to you on the board")
}
