package panel_test

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"eternego/home"
	model "eternego/organs/organstest"
	"eternego/persona/board"
)

func TestEveryRouteOfTheBoardAnswersAsDescribed(t *testing.T) {
	s := newSite(t, model.InOrder(model.Say("Dug.")))
	d := s.document()
	untried := map[string]bool{}
	for route := range d.routes {
		untried[route] = strings.Contains(route, " /api/board/")
	}
	values := regexp.MustCompile(`{(\w+):([^}]*)}`)
	// In a route, {name:value} is a parameter and what is given for it.
	try := func(route, body string, status int, fields string) answer {
		t.Helper()
		route = strings.Replace(route, " ", " /api/board", 1)
		got := s.do(values.ReplaceAllString(route, "$2"), body, "Authorization", bearer)
		if got.status != status {
			t.Fatalf("%s gave %d %s, want %d", route, got.status, got.body, status)
		}
		route, _, _ = strings.Cut(values.ReplaceAllString(route, "{$1}"), "?")
		has(t, route, got.body, fields)
		d.holds(route, got)
		delete(untried, route)
		return got
	}
	const project, first, second = "/projects/{project:my%20garden}", "/todos/{number:1}", "/todos/{number:2}"
	if got := try("GET /projects", "", 200, ""); got.body != "[]\n" {
		t.Errorf("no projects are written as %s", got.body)
	}
	try("POST /projects", `{"name":"My Garden"}`, 200, "id=1 ai=false lanes.2.done=true")
	try("POST /projects", `{"name":"my garden"}`, 409, "detail")
	try("GET /projects/{project:nowhere}", "", 404, "detail")
	try("GET /projects/{project:-}", "", 200, "name=My_Garden")
	try("POST "+project+"/apply-template", `{"template":"work-review","persona":"ada"}`, 200, "lanes.0.persona_name=Ada")
	try("POST "+project, `{"ai":true,"auto_run":false}`, 200, "ai=true auto_run=false")
	try("POST "+project+"/teams", `{"name":"a/b","members":["Ada"]}`, 200, "members.0="+s.ID())
	try("POST "+project+"/lanes", `{"name":"Later","team":"a/b"}`, 200, "team=a/b wip_limit=1")
	try("POST "+project+"/lanes/{lane:later}", `{"wip_limit":0}`, 400, "detail")
	try("POST "+project+"/lanes/{lane:later}", `{"wip_limit":3}`, 200, "wip_limit=3")
	try("POST "+project+"/save-template", `{"name":"Mine"}`, 200, "lanes.2.name=Later")
	try("DELETE "+project+"/teams/{name:a%2Fb}", "", 200, "status=deleted")
	try("DELETE "+project+"/lanes/{lane:later}", "", 200, "status=deleted")
	try("POST /templates", `{"name":"One","lanes":[{"name":"All"}]}`, 200, "name=One")
	try("DELETE /templates/{name:Mine}", "", 200, "")
	try("GET /templates", "", 200, "3.name=One")
	try("GET /personas", "", 200, "0.name=Ada")

	try("POST "+project+"/todos", `{"title":"Dig","labels":["hard"]}`, 200, "id=1 lane=Work state=parked reason")
	try("POST "+project+"/todos", `{"title":"Plant"}`, 200, "id=2")
	try("POST "+second+"/dependencies", `{"on":[1]}`, 200, "state=blocked")
	try("POST "+first+"/dependencies", `{"on":[2]}`, 409, "detail")
	try("POST "+second+"/complete", "", 409, "detail")
	try("POST "+second+"/move", `{"before":1}`, 200, "")
	try("POST "+first, `{"due":"2030-01-02"}`, 200, "due=2030-01-02 title=Dig")
	try("GET /todos?project=1&lane=work", "", 200, "total=2 todos.0.id=2")
	try("GET /todos?state=blocked", "", 200, "total=1")
	try("GET /todos?lane=work", "", 400, "detail")
	try("GET "+project+"/columns?label=hard", "", 200, "lanes.0.todos.0.id=1")
	try("POST /labels/{name:hard}", `{"name":"heavy","colour":"red"}`, 200, "")
	try("GET /labels", "", 200, "0.name=heavy 0.colour=red")
	try("DELETE /labels/{name:heavy}", "", 200, "")
	try("POST "+first+"/notes", `{"text":"deep"}`, 200, "id=1 by.kind=person")
	try("POST /notes/{number:1}", `{"text":"deeper"}`, 200, "edited=true")
	try("GET "+first+"/thread", "", 200, "0.text=deeper")
	try("DELETE /notes/{number:1}", "", 200, "")
	try("POST "+first+"/hands-off", `{"on":true}`, 200, "hands_off=true")
	try("POST "+first+"/run", `{}`, 409, "detail")
	try("POST "+first+"/hands-off", `{"on":false}`, 200, "")
	try("POST "+first+"/stop", "", 409, "detail")
	try("POST "+first+"/unsplit", "", 409, "detail")
	try("POST "+first+"/retry", `{"reason":"again"}`, 200, "")

	conn, _ := s.socket("/ws/system?html", http.Header{"Authorization": {bearer}})
	try("POST "+first+"/run", `{}`, 200, "")
	must(t, conn.SetReadDeadline(time.Now().Add(30*time.Second)))
	for todo := ""; !strings.Contains(todo, `"lane":"Review"`); todo = try("GET "+first, "", 200, "").body {
		if _, _, err := conn.ReadMessage(); err != nil {
			t.Fatalf("the socket fell silent (%v) with the todo at %s", err, todo)
		}
	}
	try("GET "+first+"/runs", "", 200, "0.status=ok")
	try("GET /runs/{number:1}", "", 200, "system message reply")
	try("GET /runs/{number:1}/events", "", 200, "0.kind=text")
	try("GET /spend?since=2020-01-01T00:00:00Z", "", 200, "0.runs=1")
	try("GET /handed-back", "", 200, "total=0")
	try("POST "+first+"/complete", "", 200, "done=true")
	try("POST "+first+"/reopen", "", 200, "done=false")
	try("POST "+first+"/archive", "", 200, "archived=true")
	try("POST "+first+"/restore", "", 200, "")
	try("GET "+first+"/history", "", 200, "0.kind=create")
	try("POST "+second+"/artifacts", `{"location":"https://example.com/a"}`, 200, "id=1 source=client")
	try("GET "+second+"/artifacts", "", 200, "0.id=1")
	try("GET /artifacts/{number:1}/file", "", 400, "detail")
	try("DELETE "+second, "", 200, "")
	try("GET /artifacts?project=1", "", 200, "0.todo_title=Plant")
	try("DELETE /artifacts/{number:1}", "", 200, "")
	try("GET /changes", "", 200, "cursor todos.0.id=1")
	try("POST /switches", `{"max_runs":2}`, 200, "")
	try("GET /switches", "", 200, "max_runs=2 account=true")

	try("POST /snapshots", "", 200, "name")
	try("GET /snapshots", "", 200, "0.name")
	export := try("GET /export?project=1", "", 200, "")
	try("DELETE "+project, "", 200, "")
	try("POST /import", export.body, 400, "detail")
	has(t, "an import", s.form("POST /api/board/import", 200, "file;board.json", export.body).body, "projects.0=My_Garden todos=1")
	try("POST /recover", `{}`, 200, "name")
	for route, ours := range untried {
		if ours {
			t.Errorf("%s was not tried", route)
		}
	}
}

func TestAnArtifactOpensOnlyWithinItsProjectsFolder(t *testing.T) {
	s := newSite(t, nil)
	b, you := s.Roster.Board(), board.Person()
	project, err := b.CreateProject(you, board.ProjectDraft{Name: "Garden"})
	must(t, err)
	todo, err := b.AddTodo(you, project.ID, board.TodoDraft{Title: "Dig"})
	must(t, err)
	private, page := project.Folder+"-private", filepath.Join(project.Folder, "page.html")
	must(t, os.WriteFile(private, []byte("not for the board"), 0o600))
	must(t, os.WriteFile(page, []byte("<script>dig()</script>"), 0o600))
	statuses := map[string]int{"page.html": 200, page: 200, private: 400, "../" + filepath.Base(private): 400, "gone.md": 404, ".": 404}
	if runtime.GOOS != "windows" {
		must(t, os.Symlink(private, filepath.Join(project.Folder, "link")))
		statuses["link"] = 404
	}
	for location, status := range statuses {
		artifact, err := b.RecordArtifact(you, todo.ID, board.ArtifactDraft{Location: location})
		must(t, err)
		file := s.do(fmt.Sprintf("GET /api/board/artifacts/%d/file", artifact.ID), "", "Authorization", bearer)
		shown := s.expect(fmt.Sprint("GET /board/artifacts/", artifact.ID), "", 200, "")
		if file.status != status || strings.Contains(file.body+shown, "not for the board") || strings.Contains(shown, "<script>dig") {
			t.Errorf("%s gave %d %s, want %d", location, file.status, file.body, status)
		}
		if status == 200 && (!strings.HasPrefix(file.header.Get("Content-Disposition"), "attachment") || !strings.Contains(shown, "dig()")) {
			t.Errorf("%s came with %v, and is shown as %s", location, file.header, shown)
		}
	}
}

func TestALanesButtonsMeanItWhateverTheOthersAreCalled(t *testing.T) {
	s := newSite(t, nil)
	s.expect("POST /api/board/projects", `{"name":"Weeks"}`, 200, "")
	s.expect("POST /api/board/projects/-/lanes", `{"name":"1"}`, 200, "")
	first := regexp.MustCompile(`data-do="DELETE (/projects/1/lanes/[^"]+)"`).FindStringSubmatch(s.expect("GET /board/projects/1/settings", "", 200, ""))
	s.expect("DELETE /api/board"+first[1], "", 200, "")
	s.expect("GET /api/board/todos?project=-&lane=To+do", "", 404, "choose one of In progress, 1, Done")
}

func TestALongLaneIsShownAPageAtATime(t *testing.T) {
	s := newSite(t, nil)
	s.expect("GET /board", "", 200, "Start a project")
	s.expect("GET /board/todos/7", "", 404, "See the projects")
	if _, err := os.Stat(s.Roster.Root.Path("board.db")); err == nil {
		t.Error("looking at an empty board made its file")
	}
	b, you := s.Roster.Board(), board.Person()
	project, err := b.CreateProject(you, board.ProjectDraft{Name: "Garden"})
	must(t, err)
	for i := range 90 {
		_, err := b.AddTodo(you, project.ID, board.TodoDraft{Title: fmt.Sprint("Weed bed ", i+1)})
		must(t, err)
	}
	follow := func(path, item, next string, sizes ...int) {
		t.Helper()
		query := ""
		for i, size := range sizes {
			page := s.expect("GET /board/projects/1"+path+query, "", 200, "")
			link := regexp.MustCompile(next + ` href="([^"]*)"`).FindStringSubmatch(page)
			if got := strings.Count(page, item); got != size || (link == nil) != (i == len(sizes)-1) {
				t.Fatalf("%s%s has %d todos and the link %q, want %d", path, query, got, link, size)
			} else if link != nil {
				query = html.UnescapeString(link[1])
			}
		}
	}
	follow("", "data-todo=", `class="more"`, 40, 80, 90)
	follow("/list", `id="row-`, `rel="next"`, 30, 30, 30)
	s.expect("GET /board/projects/1", "", 200, `data-next="41"`)
	s.expect("GET /board/projects/1?find=bed+77", "", 200, "1 of 90")
}

func TestAHelpersQuestionIsAnsweredOnTheTodo(t *testing.T) {
	s := newSite(t, func(h model.Heard) model.Answer {
		switch {
		case len(h.Messages) > 1:
			return model.Say("I wait.")
		case strings.HasPrefix(h.System, "You are Bo"):
			return model.Call("read_file", model.Args("path", filepath.Join(t.TempDir(), "rota.txt")))
		}
		return model.Call("delegate", `{"to":"Bo","task":"Read the rota"}`)
	})
	bo := s.Create("Bo")
	must(t, s.Grant(home.Grant{Kind: home.GrantDelegate, Target: "Bo"}))
	s.expect("POST /api/board/projects", `{"name":"Garden","template":"work-review","persona":"Ada"}`, 200, "")
	s.expect("POST /api/board/projects/1/todos", `{"title":"Water"}`, 200, "")
	for s.awaitTodo(1, board.Running).Approval == "" {
		time.Sleep(5 * time.Millisecond)
	}
	for _, page := range []string{"GET /board/todos/1", "GET /board/runs/1"} {
		got := s.expect(page, "", 200, `data-asker="`+bo.ID()+`"`)
		if !strings.Contains(got, `data-answer="once"`) || strings.Count(got, "data-asker") != 1 {
			t.Errorf("%s does not have Bo's buttons alone:\n%s", page, got)
		}
	}
}
