package cycle

import (
	"fmt"
	"slices"
	"strings"

	"eternego/home/life"
)

// The shapes that understand can find, in the order in which it looks for them.
const (
	Stopped    = "stopped"    // the person said Stop
	Settled    = "settled"    // nothing is owed
	Circle     = "circle"     // she spoke twice, with no answer and no work between
	Unfinished = "unfinished" // her reply was cut off, or empty
	Stuck      = "stuck"      // one call failed twice, or five failed in a row
	Looping    = "looping"    // she was warned of a loop and went on
	Long       = "long"       // she has used all her beats
	Failing    = "failing"    // different calls failed in a row
	Loop       = "loop"       // the same calls keep giving the same results
	Silent     = "silent"     // much work with no word to her person
	Unguided   = "unguided"   // the screen is open, with no procedure
)

// ScreenTool is the tool that opens the screen.
const ScreenTool = "screen"

// anyScreen heads the built-in instruction for the screen, which is no application's procedure.
const anyScreen = "# Working on the screen\n"

const (
	failuresToWarn, failuresToRest = 2, 5
	repeatsToWarn, repeatsToRest   = 3, 5
	longestLoop                    = 3  // beats in one round
	silentBeats                    = 15 // of work with no word
)

// Shape is what stands out in her recent stream. The zero Shape is nothing amiss.
type Shape struct {
	Name   string
	Note   string // what she is told, in the SYSTEM voice
	Rest   bool   // she may only speak, and then rests
	Report string // said for her if she cannot speak
}

// IsStop reports whether text is the word that stops her.
func IsStop(text string) bool { return strings.EqualFold(strings.TrimSpace(text), "stop") }

func (t *turn) understand() Shape {
	t.enter("understand")
	shape := Understand(t.stream, t.settings.MaxBeats)
	if shape.Name == Unguided && t.tool(LoadInstruction) == nil {
		return Shape{}
	}
	return shape
}

// note tells her what was found.
func (t *turn) note(shape Shape) {
	t.Log.Info("reflex", "thread", t.thread.Name, "stage", "understand", "shape", shape.Name)
	t.add(life.Message{Role: life.System, Origin: life.FromPersona, Text: shape.Note, Detail: life.Detail{Shape: shape.Name}})
}

// Understand returns the first shape that stands in stream. It calls no model.
func Understand(stream []life.Message, maxBeats int) Shape {
	s := sinceHerPerson(stream)
	work := s.work()
	switch {
	case s.rested():
		return Shape{Name: Settled}
	case s.stop:
		return resting(Stopped, "Your person said Stop.", "Stopped.", work)
	case s.spokeLast() >= 2:
		return resting(Circle, "You have spoken twice without getting to an end, with no answer and no work between.",
			"I could not get to the end of an answer, so I have stopped.", work)
	case s.spokeLast() == 1:
		return s.once(Unfinished, "Your last reply was empty or cut off at your output limit. Finish it briefly, without starting again.", s.lastSpeech())
	case len(work) == 0:
		return unguided(stream) // or else the person spoke last: her reply shows whether it is talk or work
	}
	failures, repeats := work.failuresInARow(), work.repeats()
	switch {
	case work.failedTwice():
		return resting(Stuck, "The same call failed twice in the same way.", "I am stuck: the same call failed twice, so I have stopped.", work)
	case failures >= failuresToRest:
		return resting(Stuck, "Five calls in a row have failed.", "I am stuck: five calls in a row failed, so I have stopped.", work)
	case repeats >= repeatsToRest:
		return resting(Looping, "You are still repeating calls that give the same results.", "I was going in circles, so I have stopped.", work)
	case len(work) >= maxBeats:
		return resting(Long, fmt.Sprintf("You have worked for %d beats on this; ask whether to go on.", len(work)),
			fmt.Sprintf("I have worked for %d beats on this and paused. Shall I go on?", len(work)), work)
	case failures >= failuresToWarn:
		return s.once(Failing, "Your last calls failed in different ways. Tell your person in a line, and try another way in the same reply, or say that you cannot.",
			work[len(work)-failures].at)
	case repeats >= repeatsToWarn:
		return s.once(Loop, "You are repeating calls that give the same results. Tell your person in a line, and do something else in the same reply, or finish.",
			work[len(work)-repeats].at)
	case len(work) >= silentBeats && s.lastSpeech() < work[len(work)-silentBeats].at:
		return s.once(Silent, "You have worked a long time without a word. Tell your person in a line where you are, and go on in the same reply.",
			work[len(work)-silentBeats].at)
	}
	return unguided(stream)
}

// unguided finds the screen open with no procedure, once for each thing that her person asks.
func unguided(stream []life.Message) Shape {
	open := false
	for _, m := range slices.Backward(stream) {
		if m.Shape == Unguided || m.Call != nil && m.Call.Name == LoadInstruction && !strings.Contains(m.Text, anyScreen) {
			return Shape{}
		}
		if m.Role == life.Person {
			break
		}
		open = open || m.Call != nil && m.Call.Name == ScreenTool && m.Outcome == life.OK
	}
	if !open {
		return Shape{}
	}
	return Shape{Name: Unguided, Note: "The screen is open and you have no procedure for the application. If you will act on it, first name the application: " +
		`call load_instruction with "Using" and its name, unless that is before you already. If you have what you need, just answer.`}
}

func resting(name, seen, report string, work beats) Shape {
	return Shape{
		Name: name, Rest: true, Report: strings.TrimSpace(report + " " + work.account()),
		Note: seen + " Call no tool now. Tell your person briefly what you did and what is left undone; then you rest.",
	}
}

// stretch is what has happened since her person last spoke or answered a question.
type stretch struct {
	messages []life.Message
	stop     bool // that word was Stop
	called   bool // it is a stretch that someone began
	before   []life.Message
}

func sinceHerPerson(stream []life.Message) stretch {
	// What the engine told her person for her, between turns, is no step of hers.
	stream = slices.DeleteFunc(slices.Clone(stream), func(m life.Message) bool { return m.Report && m.Shape != "" })
	since := stretch{messages: stream}
	answered := false
	for i, m := range slices.Backward(stream) {
		answered = answered || wholeReply(&m)
		// A Stop stands until she has answered it, whatever has landed on top of it.
		stop := saysStop(m) && !answered
		if stop || !since.called && (m.Role == life.Person || m.Role == life.System && m.Shape == "") {
			since = stretch{messages: stream[i+1:], stop: stop, called: true, before: stream[:i]}
		}
		if m.Role == life.Person {
			break
		}
	}
	return since
}

func wholeReply(m *life.Message) bool { return m.Role == life.Assistant && len(m.Calls) == 0 && !m.Cut }

// rested reports whether her last step was a whole reply.
func (s stretch) rested() bool {
	if len(s.messages) == 0 {
		return !s.called
	}
	return wholeReply(&s.messages[len(s.messages)-1])
}

// spokeLast counts her replies since her last work.
func (s stretch) spokeLast() (times int) {
	for _, m := range slices.Backward(s.messages) {
		if m.Role == life.Tool {
			break
		}
		if m.Role == life.Assistant {
			times++
		}
	}
	return times
}

func (s stretch) lastSpeech() int {
	for i, m := range slices.Backward(s.messages) {
		if m.Role == life.Assistant && (m.Text != "" || len(m.Calls) == 0) {
			return i
		}
	}
	return -1
}

// once returns a shape that she carries on from, unless she has been told of it since the message at from.
func (s stretch) once(name, note string, from int) Shape {
	if slices.ContainsFunc(s.messages[max(from, 0):], func(m life.Message) bool { return m.Shape == name }) {
		return Shape{}
	}
	return Shape{Name: name, Note: note}
}

// work returns her beats of work. After Stop it is the work that was stopped.
func (s stretch) work() (all beats) {
	if s.stop {
		if stopped := sinceHerPerson(s.before); !stopped.rested() {
			all = stopped.work()
		}
	}
	for i, m := range s.messages {
		switch {
		case len(m.Calls) > 0:
			all = append(all, workBeat{at: i})
		case m.Role == life.Tool && m.Call != nil && len(all) > 0:
			all[len(all)-1].results = append(all[len(all)-1].results, m)
		}
	}
	return all
}
