package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"eternego/cycle"
	"eternego/home/life"
	"eternego/organs/organstest"
	"eternego/panel/api"
	"eternego/panel/client"
)

// rest is long enough for the daemon to give back its memory.
const rest = 3 * time.Second

func (b *bench) speed() error {
	return b.withRig(func(r *rig) error {
		var figures []figure
		var err error
		measure := func(name string, target float64, n int, work func(who string, i int) error) {
			var her api.Persona
			f := figure{name: name, unit: "ms", target: target}
			if err == nil {
				her, err = r.create(fmt.Sprint("P", len(figures)), map[bool]string{true: "ollama", false: compatible}[strings.Contains(name, "Ollama")])
			}
			if err == nil {
				f.value, err = median(n, func(i int) error { return work(her.ID, i) })
			}
			figures = append(figures, f)
		}
		talk := func(who string, i int) error { return r.say(who, line(i)) }
		measure("Message to reply, warm: /turn", 8, 40, talk)
		if err == nil {
			figures[0].floor, err = r.floor()
		}
		time.Sleep(rest)
		figures = append(figures, figure{name: "Private memory at rest after 40 turns", unit: "MiB", value: r.private(), target: 12})
		measure("Message to reply, warm: /turn, on Ollama's protocol", 8, 40, talk)
		socket := r.bySocket()
		measure("Message to reply, warm: /read and the websocket", 8, 40, func(who string, i int) error { return socket(who, line(i)) })
		measure("Message to reply, warm: /v1/chat/completions", 8, 40, func(who string, i int) error {
			return r.Post(r.ctx, "/v1/chat/completions", chatRequest(who, line(i), false), nil)
		})
		measure("Message to reply, warm: eternego -z, with its start", 0, 20, func(who string, i int) error {
			return r.command("-z", line(i), "--persona", who).Run()
		})
		measure("The tool task, wall time", 19, 15, func(who string, _ int) error { return r.say(who, task) })
		if err == nil {
			figures[len(figures)-1].floor, err = r.taskFloor()
		}
		b.report(figures...)
		return err
	})
}

// idle measures her once her databases have closed.
func (b *bench) idle() error {
	return b.withRig(func(r *rig) error {
		_, err := r.create("Ada", compatible)
		for i := 0; i < 40 && err == nil; i++ {
			err = r.say("", line(i))
		}
		if err == nil {
			time.Sleep(time.Minute + 3*rest)
			b.report(figure{name: "Private memory a minute after 40 turns", unit: "MiB", value: r.private(), target: 12})
		}
		return err
	})
}

// floor is one direct call to the model with a request that she really sent, and two synced commits.
func (r *rig) floor() (float64, error) {
	heard := r.model.Heard()
	body := heard[len(heard)/2].Body
	record := life.Open(r.root.Path("floor.db"))
	defer record.Close() //nolint:errcheck // it is thrown away
	commit := func() error {
		return record.Write(func(tx *life.Tx) error { return tx.SetMark("floor", time.Now().UnixNano()) })
	}
	if err := record.Create(); err != nil && !errors.Is(err, os.ErrExist) {
		return 0, err
	}
	return median(40, func(int) error { return errors.Join(commit(), r.direct(body), commit()) })
}

// taskFloor is the floor of four beats, a synced file and a shell with no sandbox.
func (r *rig) taskFloor() (float64, error) {
	beat, err1 := r.floor()
	tools, err2 := median(15, func(int) error {
		return errors.Join(r.root.Write("floor.txt", []byte(task)), exec.CommandContext(r.ctx, "bash", "-c", "echo done").Run())
	})
	return 4*beat + tools, errors.Join(err1, err2)
}

// direct asks the model, past the daemon.
func (r *rig) direct(body []byte) error {
	response, err := http.Post(r.server.URL+"/v1/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		err = errors.New("the model answered " + response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

func chatRequest(model, text string, stream bool) json.RawMessage {
	return json.RawMessage(organstest.Args("model", model, "stream", stream, "messages", []any{map[string]string{"role": "user", "content": text}}))
}

// bySocket returns a turn taken as the panel takes it.
func (r *rig) bySocket() func(who, text string) error {
	var conn *websocket.Conn
	return func(who, text string) (err error) {
		if conn == nil {
			//nolint:bodyclose // the connection owns it, and ends with the daemon
			if conn, _, err = websocket.DefaultDialer.Dial("ws"+r.URL[len("http"):]+"/ws/"+who, http.Header{"Authorization": {"Bearer " + r.Token}}); err != nil {
				return err
			}
		}
		err = r.Post(r.ctx, client.Hers(who, "/read"), api.Reading{Message: text}, nil)
		for frame := (cycle.Event{}); err == nil && frame.Type != "chat_message"; {
			err = conn.ReadJSON(&frame)
		}
		return err
	}
}

const floorVariable = "ETERNEGO_BENCH_FLOOR"

// floorServer is this program as a server that does nothing.
func floorServer() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		fmt.Fprintf(os.Stderr, "http://%s\n", listener.Addr())
		err = http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	}
	panic(err)
}

func (b *bench) start() error {
	return b.withRig(func(r *rig) error {
		if _, err := r.create("Ada", compatible); err != nil {
			return err
		}
		var answers, replies, floors []time.Duration
		for i := range 15 {
			if err := r.stop(); err != nil {
				return err
			}
			began := time.Now()
			if err := errors.Join(r.start(), r.Get(r.ctx, "/api/personas", nil)); err != nil {
				return err
			}
			answers = append(answers, time.Since(began))
			if err := r.say("Ada", line(i)); err != nil {
				return err
			}
			replies = append(replies, time.Since(began))
			floor, err := r.startFloor()
			if floors = append(floors, floor); err != nil {
				return err
			}
		}
		b.report(figure{name: "Start to first answer", unit: "ms", value: middle(answers), floor: middle(floors), target: 25},
			figure{name: "Start to her first reply", unit: "ms", value: middle(replies)})
		return nil
	})
}

func (r *rig) startFloor() (time.Duration, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(r.ctx, self)
	cmd.Env = []string{floorVariable + "=1"}
	began := time.Now()
	url, err := launch(cmd)
	if err != nil {
		return 0, err
	}
	err = client.Client{URL: url}.Get(r.ctx, "/", nil)
	took := time.Since(began)
	_ = cmd.Process.Kill()
	_ = cmd.Wait() // it was killed
	return took, err
}

func (b *bench) crowd() error {
	return b.withRig(func(r *rig) error {
		for i := range 1000 {
			if _, err := r.create(fmt.Sprint("P", i), compatible); err != nil {
				return err
			}
		}
		if err := errors.Join(r.stop(), r.start(), r.say("P999", "hello")); err != nil {
			return err
		}
		time.Sleep(3 * rest)
		b.report(figure{name: "Private memory with 1,000 active, idle personas", unit: "MiB", value: r.private(), target: 100})
		list := r.running("list", "status P999")
		if err := cmp.Or(b.slowest("1,000 personas: page", 100, r.fetching("/persona/P999/chat", "/persona/P999/status", "/board")),
			b.slowest("1,000 personas: route", 100, r.fetching("/api/personas", "/api/glance", "/v1/models")),
			b.slowest("1,000 personas: command", 0, list), b.timeEach("1,000 personas", 1, r.running("doctor --no-calls"))); err != nil {
			return err
		}
		return r.without(func() error { return b.slowest("1,000 personas: command, no daemon", 0, list) })
	})
}
