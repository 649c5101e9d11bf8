package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"eternego/cycle"
	"eternego/cycle/sandbox"
	"eternego/diary"
	"eternego/home"
	"eternego/home/disk"
	"eternego/home/life"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
	"eternego/persona"
	fake "eternego/persona/channels/channelstest"
	"eternego/persona/personatest"
)

var (
	job      = regexp.MustCompile(`job-\d+;`)
	askedFor = regexp.MustCompile(`#(\d+) PERSON: please (job-\d+;)`)
)

func jobName(n int) string { return fmt.Sprintf("job-%d;", n) }

// worker goes by its context alone. It runs one command for each job that has had none, and then names each job that it has not answered.
// By night it puts each job in person.md and in the digest.
func worker(h model.Heard) model.Answer {
	if h.Consolidating() {
		var edits, names []string
		for _, asked := range askedFor.FindAllStringSubmatch(h.Last().Text, -1) {
			edits = append(edits, fmt.Sprintf(`{"file":"person","op":"add","text":%q,"sources":[%s]}`, asked[2], asked[1]))
			names = append(names, asked[2])
		}
		return model.Say(`{"edits":[` + strings.Join(edits, ",") + `],"digest":"Jobs: ` + strings.Join(names, " ") + `"}`)
	}
	var open []string
	called := ""
	for _, m := range h.Messages {
		for _, call := range m.Calls {
			called += string(call.Args)
		}
		for line := range strings.Lines(m.Text) {
			if m.Role == organs.User && strings.Contains(line, "] please ") && !strings.Contains(line, "person: ") {
				open = append(open, job.FindString(line))
			} else if m.Role == organs.Assistant {
				open = slices.DeleteFunc(open, func(name string) bool { return strings.Contains(line, name) })
			}
		}
	}
	for _, name := range open {
		if !strings.Contains(called, name) && !h.SpeakOnly { // one job in ten needs approval
			return model.Call("shell", model.Args("command", "echo '"+name+"' >> effects; sleep 0.015", "network", strings.HasSuffix(name, "0;")))
		}
	}
	return model.Say("Answered: " + strings.Join(open, " "))
}

func daemonCommand(t *testing.T, root home.Root, listen string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "eternego", "daemon", "--listen", listen, "--root", string(root.Folder))
	races := filepath.Join(t.TempDir(), "race")
	cmd.Env = append(os.Environ(), "GORACE=log_path="+races, "HOME="+root.Path("user"))
	t.Cleanup(func() {
		if report, err := os.ReadFile(fmt.Sprint(races, ".", cmd.Process.Pid)); err == nil {
			t.Errorf("the daemon had a data race:\n%s", report)
		}
	})
	return cmd
}

func startDaemon(t *testing.T, root home.Root, listen string) (*exec.Cmd, client.Client) {
	t.Helper()
	cmd := daemonCommand(t, root, listen)
	said, err := cmd.StderrPipe()
	personatest.Must(t, err)
	personatest.Must(t, cmd.Start())
	first, _ := bufio.NewReader(said).ReadString('\n')
	daemon, ok := running(t.Context(), root)
	if !ok {
		t.Fatalf("the daemon did not start: %s", first)
	}
	return cmd, daemon
}

// rig is a real daemon with Ada in it, who is given numbered jobs while things go wrong. Its check is what must hold whatever did.
type rig struct {
	client.Client
	t       *testing.T
	root    home.Root
	cmd     *exec.Cmd
	mind    *model.Model
	mindURL string
	instead atomic.Pointer[http.HandlerFunc] // answers the next request to her Mind
	random  *rand.Rand

	her          api.Created
	acknowledged int // jobs
	died         time.Time

	titles            int
	todos, dashboards []string // that were acknowledged
}

// emptyRig has nobody in it, and no daemon yet.
func emptyRig(t *testing.T, folder string) *rig {
	if !sandbox.Available() {
		t.Skip("it needs a sandbox")
	}
	r := &rig{t: t, mind: model.New(worker), random: rand.New(rand.NewPCG(2027, 0))}
	sound := r.mind.Serve()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			if odd := r.instead.Swap(nil); odd != nil {
				(*odd)(w, request)
				return
			}
		}
		sound.Config.Handler.ServeHTTP(w, request)
	}))
	var err error
	r.mindURL = server.URL
	r.root, err = home.OpenRoot(folder)
	r.must(err)
	t.Cleanup(func() {
		r.kill()
		server.Close()
		sound.Close()
	})
	return r
}

func newRig(t *testing.T) *rig { return rigIn(t, t.TempDir()) }

func rigIn(t *testing.T, folder string) *rig {
	r := emptyRig(t, folder)
	r.start()
	r.her = r.create("Ada")
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	personatest.Must(r.t, err)
}

func (r *rig) start() {
	r.t.Helper()
	r.cmd, r.Client = startDaemon(r.t, r.root, "127.0.0.1:0")
}

func (r *rig) kill() {
	if r.cmd != nil && r.cmd.ProcessState == nil {
		_, _ = r.cmd.Process.Kill(), r.cmd.Wait()
		r.died = time.Now()
	}
}

// stop ends the daemon gently, so that each database is one file.
func (r *rig) stop() {
	r.t.Helper()
	r.post("/api/shutdown", nil, nil)
	r.must(r.cmd.Wait())
}

func (r *rig) get(path string, out any) {
	r.t.Helper()
	r.must(r.Get(r.t.Context(), path, out))
}

func (r *rig) post(path string, in, out any) {
	r.t.Helper()
	r.must(r.Post(r.t.Context(), path, in, out))
}

// try is a post that may fail.
func (r *rig) try(path string, in any) error { return r.Post(r.t.Context(), path, in, nil) }

func ada(route string) string { return client.Hers("Ada", route) }

func (r *rig) create(name string) (created api.Created) {
	r.t.Helper()
	r.post("/api/persona/create", api.Creation{
		Name: name, ThinkingProvider: "openai-compatible", ThinkingModel: model.Name, ThinkingURL: r.mindURL, ThinkingContext: 1_000_000, NoCheck: true,
	}, &created)
	return created
}

func (r *rig) home() disk.Folder      { return disk.Folder(r.her.Persona.Home) }
func (r *rig) workspace() disk.Folder { return disk.Folder(r.her.Persona.Workspace) }
func (r *rig) diary() disk.Folder     { return r.root.Diary(r.her.Persona.ID) }

func (r *rig) status() (her api.Persona) {
	r.t.Helper()
	r.get(ada(""), &her)
	return her
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	for deadline, pause := time.Now().Add(3*time.Minute), time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Sleep(pause); time.Now().After(deadline) {
			r.t.Fatalf("this never came: %s; she is %+v", what, r.status())
		}
	}
}

func (r *rig) wantIn(text any, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			r.t.Errorf("%q lacks %q", fmt.Sprint(text), part)
		}
	}
}

// send gives her the next job as a channel does: with the same id until it is acknowledged.
func (r *rig) send() error {
	name := jobName(r.acknowledged + 1)
	err := r.try(ada("/read"), api.Reading{Message: "please " + name, ID: name})
	if err == nil {
		r.acknowledged++
	}
	return err
}

// work gives her a job and waits until it is done.
func (r *rig) work() {
	r.t.Helper()
	r.must(r.send())
	r.must(r.settle())
}

// settle returns when she has nothing left to do, since a turn of ours ends after all before it.
func (r *rig) settle() (err error) {
	for settled := false; !settled && err == nil; {
		err = r.Turn(r.t.Context(), ada("/turn"), api.Talk{Message: "all done?"}, func(cycle.Event) {})
		settled = len(r.approve()) == 0
	}
	return err
}

// approve answers her open questions, as far as the daemon lives to hear it.
func (r *rig) approve() (open []life.Approval) {
	_ = r.Get(r.t.Context(), ada("/approvals"), &open)
	for _, question := range open {
		_ = r.try(ada(fmt.Sprint("/approvals/", question.ID)), api.Answer{Answer: "once"})
	}
	return open
}

// pair gives her a channel on a service, with Olga as her person.
func (r *rig) pair(kind string, service fake.Service) {
	r.t.Helper()
	r.post(ada("/channels"), api.NewChannel{Kind: kind, URL: service.URL(), Credentials: api.ChannelCredentials{Token: service.Token()}}, nil)
	r.await("her channel", func() bool { return !r.status().Channels[0].LastReceive.IsZero() })
	r.post(ada("/pair"), api.PairingCode{Code: codeFrom(r.t, service)}, nil)
	awaitChat(r.t, service, "paired")
}

// said returns all of main, by who said it.
func (r *rig) said() map[life.Role]string {
	r.t.Helper()
	said := map[life.Role]string{}
	for before := int64(0); ; {
		var talk api.Conversation
		if r.get(ada(fmt.Sprint("/conversation?limit=1000&before=", before)), &talk); len(talk.Messages) == 0 {
			return said
		}
		for _, m := range talk.Messages {
			said[m.Role] += m.Content + "\n"
		}
		before = talk.Messages[0].ID
	}
}

// checkRecord holds that each acknowledged job is stored once, answered once and run at most once.
func (r *rig) checkRecord() {
	r.t.Helper()
	r.must(r.settle())
	said := r.said()
	effects, err := r.workspace().ReadText("effects")
	r.must(err)
	for n := 1; n <= r.acknowledged; n++ {
		count := func(in string) int { return strings.Count(in, jobName(n)) }
		if stored, answered, ran := count(said[life.Person]), count(said[life.Assistant]), count(effects); stored != 1 || answered != 1 || ran > 1 {
			r.t.Fatalf("%s was stored %d times, answered %d times and run %d times", jobName(n), stored, answered, ran)
		}
	}
	r.must(r.mind.Malformed())
}

// check is checkRecord, and holds too that a night takes each job in once, that the doctor finds nothing wrong, and that her diary opens.
func (r *rig) check() {
	r.t.Helper()
	r.checkRecord()
	r.post(ada("/sleep"), nil, nil)
	known, err := r.home().ReadText("person.md")
	r.must(err)
	days, err := r.home().List("history")
	r.must(err)
	history := ""
	for _, day := range days {
		if text, _ := r.home().ReadText("history/" + day.Name()); !disk.IsPartial(day.Name()) {
			history += text
		}
	}
	for n := 1; n <= r.acknowledged; n++ {
		const lines = 250 // that person.md has room for
		if kept, told := strings.Count(known, jobName(n)), strings.Count(history, jobName(n)); told != 1 || kept != 1 && (kept > 1 || r.acknowledged < lines) {
			r.t.Errorf("%s is %d times in person.md and %d times in her history", jobName(n), kept, told)
		}
	}
	if wrong := r.wrong(); wrong != "" {
		r.t.Errorf("the doctor finds: %s", wrong)
	}
	r.checkDiary()
}

func (r *rig) checkDiary() {
	r.t.Helper()
	var verdicts []diary.Verdict
	r.post(ada("/diary/verify"), api.Phrase{RecoveryPhrase: r.her.RecoveryPhrase}, &verdicts)
	if at := slices.IndexFunc(verdicts, func(v diary.Verdict) bool { return !v.OK }); at >= 0 {
		r.t.Fatalf("a diary entry does not open: %s", verdicts[at].Problem)
	}
}

// wrong returns what the doctor finds wrong with her, the board and the dashboards.
func (r *rig) wrong() (all string) {
	r.t.Helper()
	var hers, stores api.Checkup
	r.post(ada("/doctor"), persona.Examination{NoCalls: true}, &hers)
	r.get("/api/doctor/stores", &stores)
	for _, found := range slices.Concat(hers.Findings, stores.Findings) {
		if found.Verdict == persona.Wrong {
			all += found.Text + "; " + found.Cure + "\n"
		}
	}
	return all
}

// restore brings her back from the files of her diary, in place of herself.
func (r *rig) restore(files []string) error {
	_, err := r.Restore(r.t.Context(), map[string]string{"phrase": r.her.RecoveryPhrase, "replace": "true"}, files)
	return err
}

func (r *rig) glob(pattern string) []string {
	paths, err := filepath.Glob(pattern)
	r.must(err)
	return paths
}
