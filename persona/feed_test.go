package persona_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
	"eternego/persona/personatest"
)

func feedUnwatched(string, int, int) {}

func feedLine(day, text string) string {
	return model.Args("time", day+"T12:00:00Z", "role", "person", "name", "Zoë", "text", text) + "\n"
}

// feedLines returns n lines of which a few dozen fill a call.
func feedLines(n int) string {
	var lines strings.Builder
	for i := range n {
		lines.WriteString(feedLine("1999-01-01", fmt.Sprintf("item%d %s", i, strings.Repeat("and so on ", 30))))
	}
	return lines.String()
}

func feedFile(t *testing.T, name, content string) []string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return []string{path}
}

func feedArchive(w *personatest.World, content string) persona.Fed {
	w.T.Helper()
	fed, err := w.Feed(w.T.Context(), feedFile(w.T, "old.jsonl", content), feedUnwatched)
	must(w.T, err)
	return fed
}

func feedConsolidate(w *personatest.World, fed persona.Fed) int {
	w.T.Helper()
	done, err := w.ConsolidateFeed(w.T.Context(), fed.Feed, feedUnwatched)
	must(w.T, err)
	return done
}

// feedMind notes where the person lives, in place of what her file says.
func feedMind(h model.Heard) model.Answer {
	if !h.Consolidating() {
		return model.Say("Hello.")
	}
	edits := []any{}
	if said := regexp.MustCompile(`#(\d+) .*I live in (\w+)`).FindAllStringSubmatch(h.Last().Text, -1); said != nil {
		last, old := said[len(said)-1], regexp.MustCompile(`Lives in \w+`).FindString(h.System)
		var id int
		_, _ = fmt.Sscan(last[1], &id)
		edits = append(edits, map[string]any{"file": "person", "op": "replace", "old": old, "text": "Lives in " + last[2], "sources": []int{id}})
	}
	return model.Say(model.Args("edits", edits, "digest", "They talked.", "unfinished", "An old job."))
}

func feedHeard(w *personatest.World) string {
	var all strings.Builder
	for _, heard := range w.Model.Heard() {
		if heard.Consolidating() {
			all.WriteString(heard.Last().Text)
		}
	}
	return all.String()
}

func TestAnArchivedFeedIsFoundAndNeverCostsACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, feedMind)
		feedArchive(w, feedLine("1999-05-08", "My cat is called Müsli."))
		found, err := w.Recall(t.Context(), "musli", 4000)
		must(t, err)
		want(t, "found", fmt.Sprint(len(found), found[0].Name, found[0].Time.UTC()), "1Zoë1999-05-08 12:00:00 +0000 UTC")
		w.Reopen(nil)
		time.Sleep(48 * time.Hour)
		want(t, "her night", w.Night(), "")
		want(t, "calls", len(w.Model.Heard()), 0)

		w.Say("before")
		feedArchive(w, feedLine("1999-05-09", "Müsli is three."))
		w.Say("after")
		w.Night()
		wantIn(t, feedHeard(w), "PERSON: before", "PERSON: after")
		wantOut(t, feedHeard(w), "Müsli")
	})
}

func TestFeedingAgainAddsOnlyWhatIsNew(t *testing.T) {
	w := personatest.New(t, feedMind)
	yes, no := feedLine("1999-01-01", "yes"), feedLine("1999-01-01", "no")
	first := feedArchive(w, yes+no+yes+yes)
	want(t, "added at first", first.Added, 4)
	want(t, "the second time", feedArchive(w, yes+no+yes+yes), persona.Fed{Feed: first.Feed, Messages: 4})
	want(t, "consolidated", feedConsolidate(w, first), 4)
	grown := feedArchive(w, yes+no+yes+yes+no+yes)
	want(t, "added once it has grown", grown.Added, 2)
	var left int
	done, err := w.ConsolidateFeed(t.Context(), grown.Feed, func(_ string, _, total int) { left = total })
	must(t, err)
	want(t, "left and consolidated once it has grown", []int{left, done}, []int{2, 2})
}

func TestAFileWithAFaultStoresNothing(t *testing.T) {
	w := personatest.New(t, feedMind)
	for content, sentence := range map[string]string{feedLines(2500) + "oops": "old.jsonl, line 2501", "\n": "old.jsonl holds no messages"} {
		_, err := w.Feed(t.Context(), feedFile(t, "old.jsonl", content), feedUnwatched)
		want(t, "the file is blamed", errors.Is(err, persona.ErrInvalid), true)
		wantIn(t, fmt.Sprint(err), sentence)
	}
	newest, err := w.Home.Life.Newest()
	must(t, err)
	want(t, "the newest message", newest, 0)
}

func TestSheTalksWhileAFeedIsStoredAndItGoesOnAfterABreak(t *testing.T) {
	w := personatest.New(t, feedMind)
	content := strings.Repeat(feedLine("1999-01-01", "again"), 4500)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := w.Feed(ctx, feedFile(t, "old.jsonl", content), func(stage string, _, _ int) {
		if stage == persona.Storing {
			want(t, "her answer", w.Say("there?"), "Hello.")
			cancel()
		}
	})
	want(t, "interrupted", errors.Is(err, context.Canceled), true)
	fed := feedArchive(w, content)
	want(t, "added", fed.Added, 2500)
	cost, err := w.FeedCost(t.Context(), fed.Feed)
	must(t, err)
	want(t, "to consolidate", cost.Messages, 4500)
}

func TestAFeedCostsWhatWasExpectedAndLeavesTheRestAlone(t *testing.T) {
	w := personatest.New(t, feedMind)
	w.Say("of today")
	feedArchive(w, feedLine("1998-01-01", "only archived"))
	fed := feedArchive(w, feedLines(600))
	w.Model.Forget()
	cost, err := w.FeedCost(t.Context(), fed.Feed)
	must(t, err)
	want(t, "calls for the estimate", len(w.Model.Heard()), 0)
	want(t, "consolidated", feedConsolidate(w, fed), 600)
	want(t, "calls", len(w.Model.Heard()), cost.Calls)
	tokens := 0
	for _, heard := range w.Model.Heard() {
		tokens += heard.Tokens()
	}
	if cost.Calls < 2 || math.Abs(float64(tokens-cost.InputTokens)) > float64(tokens)/20 {
		t.Errorf("%+v was expected, and %d tokens were sent", cost, tokens)
	}
	wantIn(t, feedHeard(w), "— Friday 1999-01-01", "PERSON (as Zoë): item0 ")
	wantOut(t, feedHeard(w), "of today", "only archived", "An old job.")
	wantIn(t, w.File("history/1999-01-01.md"), "They talked.")
	w.Model.Forget()
	w.Night()
	wantIn(t, feedHeard(w), "of today")
	wantOut(t, feedHeard(w), "item", "An old job.")
}

func TestConsolidatingAFeedGoesOnAfterAFailureAndARestart(t *testing.T) {
	w := personatest.New(t, model.InOrder(model.Say(`{"edits": []}`), model.Say("no JSON")))
	content := feedLines(600)
	done, err := w.ConsolidateFeed(t.Context(), feedArchive(w, content).Feed, feedUnwatched)
	wantIn(t, fmt.Sprint(err), "feed it again")
	read := w.Model.Heard()[0].Last().Text
	w.Reopen(nil)
	w.Model.Forget()
	w.Model.Follow(feedMind)
	want(t, "consolidated in all", done+feedConsolidate(w, feedArchive(w, content)), 600)
	read += feedHeard(w)
	for i := range 600 {
		want(t, fmt.Sprint("readings of item", i), strings.Count(read, fmt.Sprintf("item%d ", i)), 1)
	}
	w.Model.Forget()
	want(t, "consolidated a third time", feedConsolidate(w, feedArchive(w, content)), 0)
	want(t, "calls", len(w.Model.Heard()), 0)
}

func TestAFeedGivesWayToHerPersonAndEndsWhenSheIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := personatest.New(t, model.InOrder(model.Answer{Hang: true}))
		fed := feedArchive(w, feedLine("1999-01-01", "I live in Oslo"))
		ended := make(chan error)
		go func() {
			_, err := w.ConsolidateFeed(t.Context(), fed.Feed, feedUnwatched)
			ended <- err
		}()
		synctest.Wait()
		turn := make(chan struct{})
		w.Model.Follow(func(h model.Heard) model.Answer {
			if h.Consolidating() {
				return model.Answer{Hang: true}
			}
			<-turn
			return model.Say("Here.")
		})
		hear(w, "there?")
		time.Sleep(time.Second)
		want(t, "calls while she answers", len(w.Model.Heard()), 2)
		close(turn)
		time.Sleep(time.Second)
		want(t, "her words", w.Said(), []string{"Here."})
		want(t, "the feed is taken up again", len(w.Model.Heard()) == 3 && w.LastRequest().Consolidating(), true)
		must(t, w.Halt())
		wantIn(t, fmt.Sprint(<-ended), "she was stopped before the feed ended")
	})
}

func TestOldConversationsAreReadOldestFirstAndUndoNothingNewer(t *testing.T) {
	w := personatest.New(t, feedMind)
	talk := func(day, text string) string {
		return model.Args("uuid", day, "chat_messages", []any{map[string]any{"sender": "human", "created_at": day, "text": text}})
	}
	lives := func(export ...string) string {
		feedConsolidate(w, feedArchive(w, "["+strings.Join(export, ",")+"]"))
		return w.File("person.md")
	}
	want(t, "from an export with the newest first", lives(talk("1995-01-01", "I live in Porto"), talk("1990-01-01", "I live in Oslo")), "- Lives in Porto\n")
	want(t, "after an older one", lives(talk("1985-01-01", "I live in Rome")), "- Lives in Porto\n")
	want(t, "after a newer one", lives(talk("1998-01-01", "I live in Bern")), "- Lives in Bern\n")
	must(t, w.Home.Files.Write("person.md", []byte("Lives in Graz\n")))
	w.Reopen(nil)
	want(t, "after a hand edit", lives(talk("1999-01-01", "I live in Riga")), "Lives in Graz\n")
}

func TestOnlyWhatHerPersonVouchesForIsKnownOfThem(t *testing.T) {
	w := personatest.New(t, feedMind)
	pasted := map[string]any{"sender": "human", "text": "read this", "attachments": []any{map[string]any{"extracted_content": "I live in Pasted"}}}
	feedConsolidate(w, feedArchive(w, model.Args("chat_messages", []any{pasted, map[string]any{"sender": "assistant", "text": "I live in Servers"}})))
	wantOut(t, feedHeard(w), "Pasted")
	want(t, "from an assistant's words", w.File("person.md"), "")
	fed, err := w.Feed(t.Context(), feedFile(t, "USER.md", "I live in Oslo"), feedUnwatched)
	must(t, err)
	feedConsolidate(w, fed)
	want(t, "from USER.md", w.File("person.md"), "- Lives in Oslo\n")
	main, err := w.Conversation(life.Main, 0, 10)
	must(t, err)
	want(t, "messages in her main thread", len(main), 0)
}
