//go:build real

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona/board"
	"eternego/persona/personatest"
)

// visitBoard opens a page below /board, and waits until it is live.
func (v visitor) visitBoard(format string, args ...any) {
	v.Helper()
	v.do(chromedp.Navigate(v.panel + "/board" + fmt.Sprintf(format, args...)))
	v.see("body[data-live]", "")
}

// followLink opens the link within selector that has those words, and waits until its page is live.
func (v visitor) followLink(selector, words string) {
	v.Helper()
	v.see(selector+" a", words)
	evaluate[bool](v.tab, `delete document.body.dataset.live, [...document.querySelectorAll(%q)].find(a => a.innerText.includes(%q)).click(), true`, selector+" a", words)
	v.see("body[data-live]", "")
}

func (v visitor) newProject(draft board.ProjectDraft) (project board.Project) {
	v.Helper()
	personatest.Must(v.T, v.Post(v.Context(), "/api/board/projects", draft, &project))
	return project
}

func (v visitor) newTodo(project board.Project, draft board.TodoDraft) (todo board.Todo) {
	v.Helper()
	personatest.Must(v.T, v.Post(v.Context(), fmt.Sprintf("/api/board/projects/%d/todos", project.ID), draft, &todo))
	return todo
}

func laneCalled(name string) string { return fmt.Sprintf(".lane[data-name=%q]", name) }

// gardeners is a planner, a worker and a reviewer. The plant list is sent back once, and the marquee every time.
func gardeners(heard model.Heard) model.Answer {
	todo := ""
	for _, m := range heard.Messages {
		if m.Role == organs.User && todo == "" {
			todo = m.Text
		}
	}
	is := func(name string) bool { return strings.HasPrefix(heard.System, "You are "+name) }
	about := func(words string) bool { return strings.Contains(todo, words) }
	used := heard.Last().Role == organs.Result
	switch {
	case is("Planner") && about("marquee"):
		return model.Say("```refine\n" + `{"acceptance": "A supplier has confirmed the booking in writing."}` + "\n```")
	case is("Planner"):
		return model.Say("Two pages, and the second needs the first.\n```todos\n" + `[
			{"title": "Write the programme", "description": "The day from 10:00 to 16:00.", "acceptance": "programme.md has every talk with its time."},
			{"title": "List the plants for sale", "acceptance": "plants.md names each plant with its price.", "dependsOn": ["Write the programme"]}]` + "\n```")
	case is("Worker") && about("marquee"):
		return model.Say("I drafted a request, but I have no way to send it to a supplier.")
	case is("Worker") && used:
		return model.Say("I wrote the page, and read it through once.")
	case is("Worker") && about("no prices"):
		return model.Call("write_file", model.Args("path", "plants.md", "content", "# Plants for sale\n\n| Plant | Price |\n|---|---|\n| Lavender | £4 |\n| Salvia | £5 |\n"))
	case is("Worker") && about("plants.md"):
		return model.Call("write_file", model.Args("path", "plants.md", "content", "# Plants for sale\n\n- Lavender\n- Salvia\n"))
	case is("Worker"):
		return model.Call("write_file", model.Args("path", "programme.md", "content", "# Open day\n\n- 10:00 Composting\n- 14:00 Bees\n"))
	case about("marquee"):
		return model.Say("FAIL: no supplier has confirmed anything.")
	case !used && about("plants.md"):
		return model.Call("read_file", `{"path":"plants.md"}`)
	case !used:
		return model.Call("read_file", `{"path":"programme.md"}`)
	case strings.Contains(heard.Last().Text, "- Lavender"):
		return model.Say("FAIL: the list has no prices.")
	case strings.Contains(heard.Last().Text, "£4"), strings.Contains(heard.Last().Text, "Composting"):
		return model.Say("PASS: I read the file, and it has all that was asked for.")
	}
	return model.Say("FAIL: I cannot see the work: " + heard.Last().Text)
}

func TestRealBoardWorksThroughTheNight(t *testing.T) {
	v := visitAda(t)
	for _, name := range []string{"Planner", "Worker", "Reviewer"} {
		v.create(name)
	}
	v.mind.Follow(gardeners)
	v.visit("chat")
	v.followLink("#everyone", "Board")
	v.glance("board-empty")
	v.followLink("#view", "Start a project")
	v.fill("[name=name]", "Garden open day")
	v.fill("[name=description]", "The allotments open to the public on the first Saturday of June.")
	v.inspect("board-new")
	v.press("#project .primary")
	v.see(laneCalled("Review")+" .worker", "Reviewer")

	v.followLink(".tools", "New todo")
	v.fill("[name=title]", "Make the guide for visitors")
	v.fill("[name=description]", "One sheet to hand out at the gate, so that **nobody misses the bees**.")
	v.fill("[name=acceptance]", "It says what happens when, and what is for sale.")
	v.fill("[aria-label='New labels']", "print, visitors")
	v.glance("board-new-todo")
	v.press("#new-todo .primary")
	v.see("body[data-live] #lanes", "Make the guide")
	v.fill(laneCalled("Plan")+" input", "Book the marquee\r")

	for _, title := range []string{"Write the programme", "List the plants for sale", "Make the guide for visitors"} {
		v.see(laneCalled("Done"), title)
	}
	v.see(".todo.is-handed-back", "no supplier has confirmed anything")
	v.see("#to-board .badge", "1")
	v.inspect("board-morning")

	v.followLink(".todo", "Make the guide")
	v.see("#pieces", "2 of 2 done")
	v.see("#files", "programme.md")
	v.glance("board-umbrella")
	v.followLink("#pieces", "List the plants")
	thread := v.see("#thread", "I read the file, and it has all")
	if back := strings.Index(thread, "the list has no prices"); back < 0 || strings.Count(thread[back:], "I wrote the page") != 1 {
		t.Errorf("the work was not sent back and done again:\n%s", thread)
	}
	v.press("#history summary")
	v.see("#history", "from Review to Work")
	v.see("#waits", "Write the programme")
	evaluate[int](v.tab, `document.querySelector("#scroll").scrollTop = 0`)
	v.inspect("board-todo")
	v.followLink("#files", "plants.md")
	v.see("#content table", "£4")
	v.glance("board-artifact")
	if file := evaluate[string](v.tab, `fetch(document.querySelector("[download]").href).then(r => r.text())`); !strings.Contains(file, "| Salvia | £5 |") {
		t.Errorf("the download holds %q", file)
	}
	v.do(chromedp.KeyEvent(kb.Escape))
	v.see("body[data-live] #runs", "")
	v.followLink("#runs", "Worker")
	v.see("#log", "Write plants.md")
	v.press("#prompts details:last-child summary")
	v.see("#prompts", "the list has no prices")
	v.inspect("board-run")

	v.visitBoard("/handed-back")
	v.see("#back", "no supplier has confirmed anything")
	v.inspect("board-handed-back")
	v.mind.Follow(func(model.Heard) model.Answer { return model.Say("PASS: the booking is confirmed.") })
	v.press("#back button")
	v.see(".nothing", "Nothing was handed back")
	v.gone("#to-board .badge")
	v.visitBoard("")
	v.see(".projects", "4 done")
	v.inspect("board-projects")
}

func TestRealBoardRunAsksAndStops(t *testing.T) {
	v := visitAda(t)
	outside := filepath.Join(t.TempDir(), "rota.txt")
	personatest.Must(t, os.WriteFile(outside, []byte("Tuesdays: watering"), 0o600))
	v.mind.Follow(model.InOrder(model.Call("read_file", model.Args("path", outside)), model.Say("I need your leave."), model.Answer{Text: "The rota says Tuesdays, so", Hang: true}))
	project := v.newProject(board.ProjectDraft{Name: "Garden", Template: "work-review", Persona: "Ada"})
	v.visitBoard("/projects/%d/settings", project.ID)
	v.saved("[name=auto_run]", "saved")
	v.visitBoard("/todos/%d", v.newTodo(project, board.TodoDraft{Title: "Find the watering day"}).ID)
	v.see("#standing", "Parked")
	v.fill("#note textarea", "half a thou")
	personatest.Must(t, v.Post(t.Context(), "/api/board/todos/1/run", struct{}{}, nil))
	v.see(".question", "rota.txt")
	v.holds(`document.activeElement.value == "half a thou"`)
	v.inspect("board-asks")
	v.press(`[data-answer="once"]`)
	v.see(".live", "The rota says Tuesdays")
	v.gone(".question")
	v.press("#stop")
	v.see("#runs", "Stopped")
	v.see("#hands-on", "")
	v.see("#note textarea", "half a thou")
}

func TestRealARunIsStoppedFromItsThread(t *testing.T) {
	v := visitAda(t)
	v.mind.Follow(model.InOrder(model.Answer{Text: "I begin with the north bed", Hang: true}))
	project := v.newProject(board.ProjectDraft{Name: "Garden", Template: "work-review", Persona: "Ada"})
	todo := v.newTodo(project, board.TodoDraft{Title: "Dig"}).ID
	v.visitBoard("/todos/%d", todo)
	v.see(".live", "north bed")
	v.followLink(".live", "Follow the whole run")
	v.followLink(".facts", "her thread")
	v.see(".closed #stop", "Stop")
	v.inspect("board-run-thread")
	v.press("#stop")
	v.gone("#stop")
	v.visitBoard("/todos/%d", todo)
	v.see("#hands-on", "")
}

type spot struct{ X, Y float64 }

// spotOf returns a point just inside the top of what selector finds.
func (v visitor) spotOf(selector string) spot {
	v.Helper()
	v.see(selector, "")
	return evaluate[spot](v.tab, `(({x, y}) => ({X: x + 20, Y: y + 10}))(document.querySelector(%q).getBoundingClientRect())`, selector)
}

func (v visitor) mouse(kind input.DispatchMouseEventType, at spot) {
	v.Helper()
	_, err := chromedp.Call(v.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: 1})
	personatest.Must(v.T, err)
}

func (v visitor) finger(kind input.DispatchTouchEventType, at ...spot) {
	v.Helper()
	points := []*input.TouchPoint{}
	for _, each := range at {
		points = append(points, &input.TouchPoint{X: each.X, Y: each.Y})
	}
	_, err := chromedp.Call(v.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
	personatest.Must(v.T, err)
}

// arranged waits until both the page and the board have their todos in that order, with | between lanes.
func (v visitor) arranged(want string) {
	v.Helper()
	v.holds(`[...document.querySelectorAll(".lane")].map(l => [...l.querySelectorAll(".todo")].map(t => t.dataset.todo).join(" ")).join("|") == %q`, want)
	stored := ""
	for try := 0; stored != want; try++ {
		if try == 200 {
			v.Fatalf("the board has %q, want %q", stored, want)
		}
		time.Sleep(50 * time.Millisecond)
		var columns board.Columns
		personatest.Must(v.T, v.Get(v.Context(), "/api/board/projects/-/columns", &columns))
		var lanes []string
		for _, lane := range columns.Lanes {
			var ids []string
			for _, todo := range lane.Todos {
				ids = append(ids, fmt.Sprint(todo.ID))
			}
			lanes = append(lanes, strings.Join(ids, " "))
		}
		stored = strings.Join(lanes, "|")
	}
}

func TestRealBoardByMouseKeysAndFinger(t *testing.T) {
	v := visitAda(t)
	project := v.newProject(board.ProjectDraft{Name: "Moving house"})
	v.newTodo(project, board.TodoDraft{Title: "Get three quotes from removal firms", Labels: []string{"money"}, Due: "2020-03-01"})
	v.newTodo(project, board.TodoDraft{Title: "Book the van", DependsOn: []int64{1}, Labels: []string{"money", "phone call"}})
	v.newTodo(project, board.TodoDraft{Title: "Pack the books", Due: time.Now().AddDate(0, 0, 30).Format(time.DateOnly)})
	v.visitBoard("/projects/%d", project.ID)
	v.inspect("board-lanes")

	drag := func(from, to string) {
		v.mouse("mousePressed", v.spotOf(from))
		v.mouse("mouseMoved", v.spotOf(to))
		v.see(".ghost", "")
	}
	drag("#todo-3", "#todo-1")
	v.holds(`document.querySelector(".todos > *").id == "todo-3"`)
	v.newTodo(project, board.TodoDraft{Title: "Tell the bank"}) // which waits for the drop
	v.mouse("mouseMoved", v.spotOf(laneCalled("In progress")))
	v.see(laneCalled("In progress")+" .carried", "")
	v.mouse("mouseReleased", v.spotOf(laneCalled("In progress")))
	v.arranged("1 2 4|3|")
	drag("#todo-2", laneCalled("Done"))
	v.mouse("mouseReleased", v.spotOf(laneCalled("Done")))
	v.see("#outcome.bad", "#2 waits on #1")
	v.arranged("1 2 4|3|")
	drag("#todo-4", "#todo-3")
	v.do(chromedp.KeyEvent(kb.Escape))
	v.mouse("mouseReleased", v.spotOf("#todo-3"))
	v.arranged("1 2 4|3|")

	v.reach(laneCalled("To do") + " .todo a")
	v.do(chromedp.KeyEvent(kb.End + " " + kb.ArrowUp + kb.ArrowUp + " "))
	v.arranged("4 1 2|3|")
	v.do(chromedp.KeyEvent(" " + kb.ArrowRight + kb.Escape + kb.ArrowDown + " " + kb.ArrowRight + kb.ArrowRight + "\r"))
	v.arranged("4 2|3|1")
	v.holds(`document.activeElement.id == "open-1"`)
	v.do(chromedp.KeyEvent(kb.ArrowLeft + "n"))
	v.fill(".quick :focus", "Label the boxes\rDefrost the freezer\rCancel the")
	v.arranged("4 2|3 5 6|1")
	v.newTodo(project, board.TodoDraft{Title: "Read the meters"})
	v.arranged("4 2 7|3 5 6|1")
	v.holds(`document.activeElement.value == "Cancel the"`)
	v.do(chromedp.KeyEvent(kb.Escape + "/"))
	v.fill("#find:focus", "boo")
	v.gone("#todo-4")
	v.see(laneCalled("To do")+" .total", "1 of 3")
	v.choose("[name=label]", "money")
	v.gone("#todo-3")
	v.followLink(".tools", "Show all")

	v.do(chromedp.EmulateViewport(390, 800))
	_, err := chromedp.Call(v.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	personatest.Must(t, err)
	v.finger("touchStart", v.spotOf("#todo-7"))
	v.see(".ghost", "Read the meters")
	v.finger("touchMove", spot{200, v.spotOf("#todo-4").Y})
	v.finger("touchMove", spot{385, v.spotOf("#todo-4").Y}) // at the edge, the lanes scroll
	v.see(laneCalled("Done")+" .carried", "")
	v.finger("touchEnd")
	v.arranged("4 2|3 5 6|7 1")
}

func TestRealBoardSettingsKeepMarkupAsText(t *testing.T) {
	v := visitAda(t)
	v.create(markup)
	v.mind.Follow(model.InOrder(model.Call("write_file", model.Args("path", "page.html", "content", markup)), model.Say("FAIL "+markup)))
	project := v.newProject(board.ProjectDraft{Name: markup, Description: markup, Context: markup, Labels: []string{markup}})
	v.visitBoard("/projects/%d/settings", project.ID)
	v.press("#teams summary")
	v.fill("#teams [name=name]", markup)
	v.press("#teams .check input")
	v.saved("#teams .primary", "team is saved")
	v.fill("#add-lane input", markup+"\r")
	const third = "#lane-settings li:nth-child(3) "
	v.see(third, markup)
	v.press(third + "summary")
	v.choose(third+".who-works", "The team")
	v.choose(third+".success", "Goes to Done")
	v.fill(third+"[name=wip_limit]", "2")
	v.inspect("board-project-settings")
	v.saved(third+".primary", "lane is saved")
	v.see(third, "The team "+markup+" works it, 2 at a time. What passes goes to Done.")
	v.press(third + "[id^=earlier]")
	v.see("#lane-settings li:nth-child(2)", markup)
	v.choose("#intake select", markup)
	v.see("#lane-settings li:nth-child(2)", "new todos land here")
	v.press("#save-template summary")
	v.fill("#save-template input", "a/"+markup+"\r")
	v.see("#outcome", "template is saved")
	v.saved("[name=ai]", "saved")
	v.saved("[name=auto_run]", "saved")

	todo := v.newTodo(project, board.TodoDraft{Title: markup, Description: markup, Acceptance: markup, Labels: []string{markup}})
	other := v.newTodo(project, board.TodoDraft{Title: "Other " + markup, HandsOff: true})
	pointer := board.ArtifactDraft{Location: "javascript:alert(1)", Title: markup}
	personatest.Must(t, v.Post(t.Context(), fmt.Sprintf("/api/board/todos/%d/artifacts", todo.ID), pointer, nil))
	v.visitBoard("/todos/%d", todo.ID)
	v.see("#standing", "Handed back")
	v.gone(`[href^="javascript"], #view img`)
	v.followLink("#files", "page.html")
	v.see("#content", markup)
	v.followLink(".top", markup)
	v.followLink("#runs", markup)
	v.see("#log", "onerror")
	v.visitBoard("/todos/%d", other.ID)
	v.fill("#waits input", "onerror")
	v.holds(`document.querySelector("#found option")?.value.startsWith("#1 <img")`)
	v.fill("#waits input", "#1\r")
	v.see("#waits li", markup)
	v.fill("#note textarea", markup)
	v.press("#note button")
	v.see(".remark", "<img src=x onerror=alert(1)>")

	// Saving a title keeps what someone else has written meanwhile.
	v.press("#edit summary")
	v.fill("#edit [name=title]", "Renamed")
	personatest.Must(t, v.Post(t.Context(), fmt.Sprint("/api/board/todos/", other.ID), board.TodoEdit{Description: new("From elsewhere")}, nil))
	v.saved("#edit .primary", "saved")
	v.see(".top h2", "Renamed")
	v.see("#brief", "From elsewhere")
	v.fill("#marks [data-pick]", "#1\r")
	v.see(".top", "piece of "+markup)
	v.saved("#archive", "archived")
	v.followLink(".bar", "Archive")
	v.see(".rows", "Renamed")
	v.glance("board-archive")
	v.saved(".row button", "back in its lane")

	for _, path := range []string{"", "/new", "/handed-back", "/projects/1", "/projects/1/list", "/projects/1/artifacts", "/projects/1/new", "/templates"} {
		v.visitBoard("%s", path)
		v.see("#view", markup)
		v.gone("#view img")
	}
	v.glance("board-templates")
	v.press(".row .danger")
	v.gone(".row .danger")

	v.followLink(".bar", "Settings")
	v.press("#labels summary")
	v.choose("#labels select", "pink")
	v.press("#labels .primary")
	v.see("#labels .pink", markup)
	v.saved("[name=account]", "saved")
	export, err := v.Open(t.Context(), "GET", "/api/board/export", nil)
	personatest.Must(t, err)
	defer export.Close()
	file, err := io.ReadAll(export)
	personatest.Must(t, err)
	v.pickAsNotepadSaves("#import input", string(file))
	v.press("#import button")
	v.see("#import .error", "already")
	personatest.Must(t, v.Post(t.Context(), "/api/board/projects/1", board.ProjectEdit{Name: new("The first")}, nil))
	v.press("#import button")
	v.see("#imported", "with 2 todos")
	v.inspect("board-settings")
	v.followLink(".bar", "Projects")
	v.see(".notice", "switched off on the whole board")
}

func TestRealBoardTakesThingsBack(t *testing.T) {
	v := visitAda(t)
	v.mind.Follow(model.InOrder(model.Say("```todos\n"+`[{"title": "Dig"}, {"title": "Sow"}]`+"\n```"), model.Say("FAIL: no spade."), model.Say("FAIL: no spade still.")))
	project := v.newProject(board.ProjectDraft{Name: "Garden"})
	v.visitBoard("/projects/%d/settings", project.ID)
	v.press("#apply-template summary")
	v.click("#apply-template [value=work-review]")
	v.saved("#apply-template .primary", "new lanes")
	v.see("#lane-settings li", "Ada works it, 1 at a time. What passes goes to Review.")
	v.saved("[name=ai]", "saved")
	v.press("#lane-settings li:nth-child(2) summary")
	v.press("#lane-settings li:nth-child(2) .danger")
	v.see("#lane-settings li", "What passes is handed back.")

	v.visitBoard("/todos/%d", v.newTodo(project, board.TodoDraft{Title: "Plant beans"}).ID)
	v.press("#run")
	v.see("#pieces", "0 of 2 done")
	personatest.Must(t, v.Post(t.Context(), "/api/board/todos/3/archive", nil, nil))
	v.see("#pieces", "0 of 1 done")
	v.press("#unsplit")
	v.see("#standing", "you took it back")

	v.visitBoard("/handed-back")
	v.press("#back button") // with auto-run off
	v.see("#back", "no spade.")

	v.visitBoard("/settings")
	v.press("#copies summary")
	v.saved(`[data-do="POST /snapshots"]`, "copy is made")
	v.visitBoard("/todos/3")
	v.press("#delete")
	v.holds(`location.pathname.endsWith("/archive")`)
	v.see("body[data-live] .nothing", "")
	v.visitBoard("/settings")
	v.press("#copies summary")
	v.press(`[data-do="POST /recover"]`)
	v.see("body[data-live] .projects", "Garden")
	v.visitBoard("/projects/%d/archive", project.ID)
	v.see(".rows", "Sow")

	v.visitBoard("/projects/%d/settings", project.ID)
	v.saved("#ending button", "archived")
	v.press("#ending .danger")
	v.see("#view", "Start a project")
}

func TestRealBoardSavesOverNoChangeUnseen(t *testing.T) {
	v := visitAda(t)
	todo := v.newTodo(v.newProject(board.ProjectDraft{Name: "Garden"}), board.TodoDraft{Title: "Dig"})
	stored := func() string {
		personatest.Must(t, v.Get(t.Context(), "/api/board/todos/1", &todo))
		return todo.Description
	}
	v.visitBoard("/todos/1")
	v.press("#edit summary")
	v.fill("#edit [name=description]", "Mine")
	personatest.Must(t, v.Post(t.Context(), "/api/board/todos/1", board.TodoEdit{Description: new("From elsewhere")}, nil))
	v.press("#edit .primary")
	v.holds(`document.querySelector("#outcome").textContent || document.querySelector("#edit .error").textContent`)
	if got := stored(); got != "From elsewhere" {
		t.Fatalf("the description is %q, and nobody was told", got)
	}
	v.see("#edit .error", "From elsewhere")
	v.see("#edit [name=description]", "Mine")
	v.saved("#edit .primary", "saved")
	if got := stored(); got != "Mine" {
		t.Errorf("after a second save the description is %q", got)
	}
}

func TestRealBoardKeepsWhatIsTyped(t *testing.T) {
	v := visitAda(t)
	project := v.newProject(board.ProjectDraft{Name: "Garden"})
	v.newTodo(project, board.TodoDraft{Title: "Dig"})
	warns := func(want bool, when string) {
		t.Helper()
		if got := evaluate[bool](v.tab, `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`); got != want {
			t.Errorf("leaving %s asks first: %t, want %t", when, got, want)
		}
	}
	v.visitBoard("/projects/%d", project.ID)
	v.fill("#find", "dig")
	warns(false, "a search")
	v.visitBoard("/todos/1")
	v.fill("#note textarea", "Mind the bulbs")
	warns(true, "half a note")
	v.press("#note button")
	v.see(".remark", "Mind the bulbs")
	warns(false, "a note that is added")

	v.fill("#note textarea", "The spade is in the shed")
	evaluate[bool](v.tab, `document.querySelector("#note").requestSubmit(), document.execCommand("insertText", false, ". And the fork")`)
	v.see(".remarks", "The spade is in the shed")
	v.gone("#note [aria-disabled]")
	if left := evaluate[string](v.tab, `document.querySelector("#note textarea").value`); !strings.HasSuffix(left, "And the fork") {
		t.Errorf("of what was typed while a note was sent, %q is left", left)
	}
}

func TestRealBoardShowsThePresentOnGoingBack(t *testing.T) {
	v := visitAda(t)
	project := v.newProject(board.ProjectDraft{Name: "Garden"})
	v.visitBoard("/projects/%d/settings", project.ID)
	v.saved("[name=ai]", "saved")
	v.fill("[name=context]", "Clay soil")
	v.saved("#about .primary", "saved")
	v.followLink(".bar", "Lanes")
	personatest.Must(t, v.Post(t.Context(), "/api/board/projects/1", board.ProjectEdit{AI: new(false), Context: new("Sandy soil")}, nil))
	evaluate[bool](v.tab, `history.back(), true`)
	v.see("body[data-live] #switches", "")
	v.saved("[name=auto_run]", "saved")
	v.fill("#about [name=name]", "Allotment")
	v.saved("#about .primary", "saved")
	personatest.Must(t, v.Get(t.Context(), "/api/board/projects/1", &project))
	if project.AI || project.Context != "Sandy soil" {
		t.Errorf("saving other fields left AI on: %t, and the context %q", project.AI, project.Context)
	}
}

func TestRealBoardReorderingUndoesNoMove(t *testing.T) {
	v := visitAda(t)
	project := v.newProject(board.ProjectDraft{Name: "Garden"})
	for _, title := range []string{"Dig", "Sow"} {
		v.newTodo(project, board.TodoDraft{Title: title})
	}
	v.visitBoard("/projects/%d", project.ID)
	v.reach("#open-1")
	v.do(chromedp.KeyEvent(" " + kb.ArrowDown))
	personatest.Must(t, v.Post(t.Context(), "/api/board/todos/1/complete", nil, nil))
	v.do(chromedp.KeyEvent(" "))
	v.arranged("2||1")
}
