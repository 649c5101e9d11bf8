package persona_test

import (
	"errors"
	"strings"
	"testing"

	"eternego/diary"
	"eternego/home"
	"eternego/persona"
	"eternego/persona/personatest"
)

func TestARestoreBringsBackNothingThatWasTakenAwaySince(t *testing.T) {
	for how, deleted := range map[string]bool{"in her place": false, "after she was deleted": true} {
		t.Run(how, func(t *testing.T) {
			w := personatest.New(t, nil)
			kept, revoked := home.Grant{Kind: home.GrantHost, Target: "kept.test"}, home.Grant{Kind: home.GrantHost, Target: "revoked.test"}
			must(t, errors.Join(w.Grant(kept), w.Grant(revoked)))
			_, keptKey, err := w.AddWebhook("")
			must(t, err)
			hook, revokedKey, err := w.AddWebhook("")
			must(t, err)
			_, err = w.WriteDiary(t.Context())
			must(t, errors.Join(err, w.Revoke(revoked), w.RemoveWebhook(hook.ID)))
			w.Set("toolset", "recall")
			if deleted {
				must(t, w.Roster.Delete(w.Persona))
			}

			restored, err := w.Roster.Restore(t.Context(), persona.Return{Path: string(w.Roster.Root.Diary(w.ID())), Phrase: w.Phrase, Replace: !deleted})
			must(t, err)
			grants, err := restored.Grants()
			must(t, err)
			want(t, "grants", grants, []home.Grant{kept})
			want(t, "toolset", restored.Status().Config.Toolset, []string{"recall"})
			_, err = w.Roster.Webhook(w.ID(), keptKey)
			must(t, err)
			_, err = w.Roster.Webhook(w.ID(), revokedKey)
			want(t, "the revoked key is refused", errors.Is(err, persona.ErrWebhookKey), true)
			wantIn(t, strings.Join(restored.Notes, "|"), "back without", "revoked.test", "webhook")
		})
	}
}

func TestWordsThatNobodySawNeverLockHerDiary(t *testing.T) {
	w := personatest.New(t, nil)
	opened := func(phrase string) (entries []bool) {
		verdicts, _ := diary.Verify(t.Context(), w.Status().Diary, diary.Phrase(phrase))
		for _, each := range verdicts {
			entries = append(entries, each.OK)
		}
		return entries
	}
	unseen, _, err := w.OfferPhrase(t.Context())
	must(t, err)
	w.Reopen(nil)
	_, err = w.WriteDiary(t.Context())
	must(t, err)
	want(t, "what her old words open", opened(w.Phrase), []bool{true, true, true})
	want(t, "and the offered ones", opened(string(unseen)), []bool{false, true, true})
	want(t, "problems", w.Status().Problems, []string{diary.ErrUnsaved.Error()})

	shown, _, err := w.OfferPhrase(t.Context())
	must(t, err)
	_, err = w.ConfirmPhrase(t.Context(), string(unseen))
	want(t, "earlier words confirm nothing", errors.Is(err, diary.ErrOtherPhrase), true)
	_, err = w.ConfirmPhrase(t.Context(), string(shown))
	must(t, err)
	want(t, "what her old words open now", opened(w.Phrase), []bool{true, true, true, false})
	want(t, "and the new ones", opened(string(shown)), []bool{false, false, false, true})
	want(t, "problems", w.Status().Problems, []string{})
}

func TestANewPersonaSaysSoUntilHerWordsAreKnownToBeSaved(t *testing.T) {
	w := personatest.New(t, nil)
	mind := w.Status().Config.Thinking
	born, err := w.Roster.Create(t.Context(), persona.Birth{
		Name: "Bo", Thinking: persona.Model{Provider: mind.Provider, Name: mind.Model, URL: mind.URL}, NoCheck: true, Offer: true,
	})
	must(t, err)
	want(t, "problems", born.Status().Problems, []string{diary.ErrUnsaved.Error()})
	_, err = born.VerifyDiary(t.Context(), string(born.Phrase))
	must(t, err)
	want(t, "problems once the words were given", born.Status().Problems, []string{})
}

func TestSettingsThatOnlyAnEarlierReleaseTookComeBackFromHerDiary(t *testing.T) {
	for how, opening := range map[string]string{"a key twice": `{"name": "Eve",`, "another encoding": "{ // caf\xe9\n"} {
		t.Run(how, func(t *testing.T) {
			w := personatest.New(t, nil)
			taken := []byte(strings.Replace(w.File("config.json"), "{", opening, 1))
			w.Reopen(func() {
				must(t, errors.Join(w.Home.Files.Write("config.json", taken), w.Home.Cache.Write("config.json", taken)))
			})
			_, err := w.WriteDiary(t.Context())
			must(t, err)
			restored, err := w.Roster.Restore(t.Context(), persona.Return{Path: w.Brief().Diary, Phrase: w.Phrase, Replace: true})
			must(t, err)
			want(t, "her name and problems", []any{restored.Name(), restored.Status().Problems}, []any{"Ada", []string{}})
		})
	}
}
