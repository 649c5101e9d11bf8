package persona_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/organs"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

// equip fills slots, given as each one's name and its model's, on her Mind's server.
func equip(w *personatest.World, slotsAndModels ...string) {
	w.T.Helper()
	models := map[string]*persona.Model{}
	for i := 0; i < len(slotsAndModels); i += 2 {
		models[slotsAndModels[i]] = &persona.Model{Name: slotsAndModels[i+1]}
	}
	_, err := w.Update(w.T.Context(), persona.Change{Organs: models, NoCheck: true})
	must(w.T, err)
}

// asked returns the models that were asked since it was last called.
func asked(w *personatest.World) (names []string) {
	for _, heard := range w.Model.Heard() {
		names = append(names, heard.Model)
	}
	w.Model.Forget()
	return names
}

func ending(w *personatest.World, words persona.Words) cycle.Event {
	w.T.Helper()
	events := w.Events(w.Talk(words))
	return events[len(events)-1]
}

func ownName(h model.Heard) model.Answer {
	if h.Consolidating() {
		return diligent(h)
	}
	return model.Say("I am " + h.Model)
}

// failing is a model whose every attempt takes a while and fails, until it is mended.
type failing struct {
	organs.Organ
	fault    *organs.Fault
	takes    time.Duration
	attempts *atomic.Int32
	mended   *atomic.Bool
}

func (f failing) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (organs.Reply, error) {
	if f.mended.Load() {
		return f.Organ.Ask(ctx, request, hear)
	}
	f.attempts.Add(1)
	time.Sleep(f.takes)
	return organs.Reply{}, f.fault
}

func TestHerFallbackAnswersWhileHerMindIsOut(t *testing.T) {
	for name, trouble := range map[string]struct {
		failing
		attempts int32
		backIn   time.Duration
	}{
		"a two-hour Retry-After": {failing{fault: &organs.Fault{Kind: organs.ErrPassing, Sentence: "429", RetryAfter: 2 * time.Hour}}, 1, 2 * time.Hour},
		"overloaded":             {failing{fault: &organs.Fault{Kind: organs.ErrPassing, Sentence: "529"}}, 6, time.Minute},
		"a silent stream":        {failing{fault: &organs.Fault{Kind: organs.ErrPassing, Sentence: "silence"}, takes: 2 * time.Minute}, 3, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				main := trouble.failing
				main.attempts, main.mended = new(atomic.Int32), new(atomic.Bool)
				w := personatest.New(t, ownName, func(options *persona.Options) {
					open := options.OpenOrgan
					options.OpenOrgan = func(config organs.Config) (organ organs.Organ, err error) {
						if organ, err = open(config); config.Model != model.Name {
							return organ, err
						}
						main.Organ = organ
						return organs.Equip(main, organs.Config{}), err
					}
				})
				w.Set("idle_timeout", "0")
				equip(w, "fallback", "spare")
				want(t, "the first reply", w.Say("hello"), "I am spare")
				want(t, "the second reply", w.Say("hello again"), "I am spare")
				want(t, "attempts at her Mind", main.attempts.Load(), trouble.attempts)
				wantIn(t, strings.Join(w.Status().Problems, "\n"), "stands in for her thinking model: "+main.fault.Sentence)

				main.mended.Store(true)
				time.Sleep(trouble.backIn - time.Second)
				want(t, "the reply just before her Mind is tried again", w.Say("and now?"), "I am spare")
				time.Sleep(2 * time.Second)
				want(t, "the reply after", w.Say("and now?"), "I am scripted")
				want(t, "her problems", w.Status().Problems, []string{})
			})
		})
	}
}

func TestWhenEveryModelFailsSheSaysSoOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer { return model.Answer{Status: 529, Error: h.Model + " is overloaded"} })
		equip(w, "fallback", "spare")
		hear(w, "hello")
		time.Sleep(time.Hour)
		want(t, "status", w.Status().Status, home.Sick)
		want(t, "what she has said", len(w.Said()), 1)
		wantIn(t, w.Said()[0], "scripted is overloaded", "spare is overloaded", "keep trying")
		if calls := len(w.Model.Heard()); calls > 50 {
			t.Errorf("an hour of trouble took %d calls", calls)
		}
		w.Model.Follow(ownName)
		time.Sleep(20 * time.Minute)
		want(t, "status", w.Status().Status, home.Active)
		want(t, "what she has said since", len(w.Said()), 2)
	})
}

func TestAFaultAfterAToolRepeatsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, func(h model.Heard) model.Answer {
			switch {
			case len(results(h)) == 0:
				return model.Call("remember", model.Args("text", "Keeps bees"))
			case h.Model == model.Name:
				return model.Answer{Text: "I have ke", BreakOff: true}
			}
			return model.Say("It is kept.")
		})
		equip(w, "fallback", "spare")
		var shown string
		runs := 0
		for _, event := range w.Events(w.Talk(persona.Words{Text: "remember my bees"})) {
			switch {
			case event.Restart:
				shown = ""
			case event.Type == cycle.TextDelta:
				shown += event.Text
			case event.Type == cycle.ToolStart:
				runs++
			}
		}
		want(t, "what is shown", shown, "It is kept.")
		want(t, "what is stored", w.Said(), []string{"It is kept."})
		want(t, "runs of the tool", runs, 1)
		want(t, "what the fallback went on from", results(w.LastRequest()), []string{"kept in person.md"})
	})
}

func TestATierLastsOneTurn(t *testing.T) {
	w := personatest.New(t, ownName)
	equip(w, "teacher", "wise")
	tier := func(name string) { obey(w, "main", "/tier "+name) }
	tier("Deep")
	want(t, "deep with only a Teacher", w.Say("hard"), "I am wise")
	want(t, "the turn after", w.Say("easy"), "I am scripted")
	tier("trivial")
	want(t, "a tier that has no model", w.Say("easy"), "I am scripted")
	equip(w, "deep", "deepest", "trivial", "tiny")
	tier("deep")
	w.Reopen(nil)
	want(t, "deep, after a restart", w.Say("hard"), "I am deepest")
	tier("trivial")
	want(t, "trivial", w.Say("easy"), "I am tiny")
	_, err := w.Obey(t.Context(), "main", "/tier fast")
	wantIn(t, err.Error(), "trivial, default or deep")
}

func TestAModelIsOneWithAndWithoutItsLatestTag(t *testing.T) {
	w := personatest.New(t, ownName)
	server := w.Model.Serve()
	defer server.Close()
	_, err := w.Update(t.Context(), persona.Change{NoCheck: true, Organs: map[string]*persona.Model{"thinking": {Name: model.Name + ":latest", URL: server.URL}}})
	must(t, err)
	want(t, "the list", obey(w, "main", "/model").Text, "* scripted:latest")
	wantIn(t, obey(w, "main", "/model scripted").Text, "Her own Mind")
}

func TestAModelLastsInItsThreadAndCannotMakeHerSick(t *testing.T) {
	w := personatest.New(t, ownName)
	other := model.New(model.InOrder(model.Call("ping", `{"word":"hello"}`))).Serve()
	defer other.Close()
	_, err := w.Update(t.Context(), persona.Change{NoCheck: true, Organs: map[string]*persona.Model{"thinking": {Name: "own"}, "teacher": {Name: model.Name, URL: other.URL}}})
	must(t, err)
	wantIn(t, obey(w, "main", "/model scripted").Text, "scripted answers here")
	w.Reopen(nil)
	want(t, "her replies", []string{w.Say("one"), w.Say("two")}, []string{"I am scripted", "I am scripted"})
	want(t, "her reply elsewhere", ending(w, persona.Words{Text: "three", Thread: "side"}).Text, "I am own")
	want(t, "the list", obey(w, "main", "/model").Text, "  own\n* scripted")
	wantIn(t, obey(w, "main", "/status").Text, "Answers here  scripted")

	w.Model.Follow(model.InOrder(model.Answer{Status: http.StatusPaymentRequired}))
	want(t, "the error's code", ending(w, persona.Words{Text: "four"}).Code, "model")
	wantIn(t, w.Said()[2], "out of credit", "/model default")
	want(t, "status", w.Status().Status, home.Active)
	w.Model.Follow(ownName)
	obey(w, "main", "/model default")
	want(t, "her reply", w.Say("five"), "I am own")
}

func TestSheAsksForOneDeeperStep(t *testing.T) {
	w := personatest.New(t, model.InOrder(model.Call("use_tool", `{"name":"think_deeper","args":{}}`), model.Call("recall", `{"query":"x"}`)))
	w.Say("hard")
	wantIn(t, results(w.LastRequest())[0], "no tool called think_deeper")
	asked(w)
	equip(w, "deep", "deepest")
	w.Model.Follow(model.InOrder(model.Call("use_tool", `{"name":"think_deeper","args":{}}`), model.Call("recall", `{"query":"x"}`)))
	w.Say("hard")
	want(t, "the models of her three beats", asked(w), []string{"scripted", "deepest", "scripted"})
}

func TestARareToolIsDescribedOnRequest(t *testing.T) {
	w := personatest.New(t, nil)
	equip(w, "deep", "deepest")
	wantIn(t, result(w, "use_tool", "name", "think_deeper"), "strongest model", "Its args:")
	wantIn(t, result(w, "use_tool", "name", "nothing"), `no tool called "nothing"`)
	wantIn(t, result(w, "use_tool", "name", "remember", "args", `{"text":"Keeps bees"}`), "kept in person.md")
	w.Set("toolset", "think_deeper")
	wantIn(t, result(w, "use_tool", "name", "remember", "args", map[string]string{"text": "Has a boat"}), "no tool called remember")
	want(t, "person.md", w.File("person.md"), "- Keeps bees\n")
}

func TestHerNightModelConsolidatesAndHerMindStandsInForIt(t *testing.T) {
	w := personatest.New(t, ownName)
	equip(w, "night", "cheap")
	w.Say("FACT Keeps bees")
	want(t, "the night's warning", w.Night(), "")
	want(t, "models", asked(w), []string{"scripted", "cheap"})

	w.Model.Follow(func(h model.Heard) model.Answer {
		if h.Model == "cheap" {
			return model.Answer{Status: http.StatusUnauthorized, Error: "bad key"}
		}
		return diligent(h)
	})
	w.Say("FACT Has a boat")
	want(t, "the night's warning", w.Night(), "")
	want(t, "person.md", w.File("person.md"), "- Keeps bees\n- Has a boat\n")
	want(t, "status", w.Status().Status, home.Active)
	wantIn(t, strings.Join(w.Status().Problems, "\n"), "night model", "refused the key")
}

func TestAKeyFollowsItsURLAndNoOther(t *testing.T) {
	w := personatest.New(t, nil)
	update := func(slot string, choice persona.Model) {
		_, err := w.Update(t.Context(), persona.Change{Organs: map[string]*persona.Model{slot: &choice}, NoCheck: true})
		must(t, err)
	}
	key := func(slot string) string {
		config := w.Brief().Config
		key, err := w.Home.Secrets.Resolve(config.Organs()[slot].APIKey)
		must(t, err)
		return key
	}
	update("thinking", persona.Model{Key: "first-key-1"})
	update("eye", persona.Model{Name: "sees"})
	update("ear", persona.Model{Name: "hears", URL: "http://127.0.0.1:2"})
	update("thinking", persona.Model{URL: "http://127.0.0.1:3", Key: "second-key-2"})
	want(t, "keys", []string{key("thinking"), key("eye"), key("ear")}, []string{"second-key-2", "first-key-1", ""})
	update("eye", persona.Model{URL: "http://127.0.0.1:4"})
	want(t, "the key at a new URL", key("eye"), "")
}
