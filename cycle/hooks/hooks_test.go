package hooks

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func runner(all ...Hook) *Runner {
	return &Runner{
		At: func(string) []Hook { return all }, Persona: func() (string, string) { return "id", "Ada" },
		Scrub: func(text string) string { return text }, Changed: func() {}, Log: slog.New(slog.DiscardHandler),
	}
}

func TestAPluginThatFallsBehindHoldsUpNeitherAnotherNorTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var quick atomic.Int64
		r := runner(Hook{"slow", func(ctx context.Context, _ json.RawMessage) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}}, Hook{"quick", func(context.Context, json.RawMessage) (string, error) {
			quick.Add(1)
			return "", nil
		}})
		for range 2 * mostWaiting {
			r.Notify(AgentDone, func() Input { return Input{} })
			synctest.Wait()
		}
		if problems := r.Problems(); quick.Load() != 2*mostWaiting || len(r.lanes["slow"].waiting) != mostWaiting || len(problems) != 1 || !strings.Contains(problems[0], "slow is 256 hook calls behind") {
			t.Errorf("the quick one had %d calls, and the problems are %q", quick.Load(), problems)
		}
		began := time.Now()
		if r.Close(); time.Since(began) != linger {
			t.Errorf("closing took %v", time.Since(began))
		}
	})
}

func FuzzAnyAnswerLeavesACallWholeOrStopsIt(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", `{"args":{"a":1e999}}`, `{"args":{},"error":null}`, `{"ERROR":"x"}`, `{} {}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		r := runner(Hook{"any", func(context.Context, json.RawMessage) (string, error) { return answer, nil }})
		const hers = `{"a":1}`
		verdict := r.Vet(t.Context(), Call{Args: json.RawMessage(hers)})
		if !json.Valid(verdict.Args) || verdict.Args[0] != '{' || (verdict.By == "") != (string(verdict.Args) == hers) {
			t.Errorf("%q gave %+v", answer, verdict)
		}
		if approved := r.Vet(t.Context(), Call{Args: json.RawMessage(hers), Approved: true}); string(approved.Args) != hers {
			t.Errorf("%q changed an approved call", answer)
		}
	})
}
