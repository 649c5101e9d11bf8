package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"eternego/panel/api"
	"eternego/panel/client"
)

func (r *rig) recall(who, query string) (found []api.Recalled, err error) {
	err = r.Get(r.ctx, client.Hers(who, "/recall?q="+url.QueryEscape(query)), &found)
	return found, err
}

// recallScore feeds each conversation to a new persona, and scores the share of each question's evidence that recall returns.
func (b *bench) recallScore() error {
	if b.recall == "" {
		fmt.Println("Recall is not scored; give a folder with BENCHFLAGS='-recall FOLDER'")
		return nil
	}
	files, _ := filepath.Glob(filepath.Join(b.recall, "*.messages.jsonl")) // the pattern is well formed
	if len(files) == 0 {
		return fmt.Errorf("%s has no *.messages.jsonl", b.recall)
	}
	return b.withRig(func(r *rig) error {
		var words, blended []float64
		for i, file := range files {
			who := fmt.Sprint("P", i)
			if _, err := r.create(who, compatible); err != nil {
				return err
			}
			_, err := r.Feed(r.ctx, who, file, true, nil)
			questions := strings.TrimSuffix(file, "messages.jsonl") + "questions.jsonl"
			if err = cmp.Or(err, r.score(who, questions, &words)); err == nil && b.embedding.Model != "" {
				err = cmp.Or(r.Post(r.ctx, client.Hers(who, "/update"), api.Update{Models: api.Models{Embedding: &b.embedding}}, nil),
					r.Post(r.ctx, client.Hers(who, "/memory/embed"), nil, nil), r.score(who, questions, &blended))
			}
			if err != nil {
				return err
			}
		}
		b.report(figure{name: "Recall of evidence within 4,000 characters, no model", unit: "%", value: percent(words), target: 87, higherIsBetter: true})
		if len(blended) > 0 {
			b.report(figure{name: "  blended with " + b.embedding.Model, unit: "%", value: percent(blended)})
		}
		return nil
	})
}

func percent(shares []float64) (mean float64) {
	for _, share := range shares {
		mean += 100 * share / float64(len(shares))
	}
	return mean
}

// score adds each question's share to shares.
func (r *rig) score(who, questions string, shares *[]float64) error {
	data, err := os.ReadFile(questions)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(data)) {
		var each struct {
			Question string
			Evidence []time.Time
		}
		if err := json.Unmarshal([]byte(line), &each); err != nil {
			return err
		}
		found, err := r.recall(who, each.Question)
		if err != nil {
			return err
		}
		room, hits := 4000, 0
		for _, m := range found {
			if room -= len([]rune(m.Name+m.Text)) + 2; room >= 0 && slices.ContainsFunc(each.Evidence, m.Time.Equal) {
				hits++
			}
		}
		*shares = append(*shares, float64(hits)/float64(len(each.Evidence)))
	}
	return nil
}

// babble returns sentences of made-up words, a few of them frequent and most of them rare, as in real talk.
func babble(seed uint64) func(words int) string {
	random := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 2, 100_000)
	return func(words int) string {
		var sentence strings.Builder
		for range words {
			for n := random.Uint64() + 60; n > 0; n /= 60 {
				sentence.WriteString(string("bdfgklmnprtv"[n%60/5]) + string("aeiou"[n%5]))
			}
			sentence.WriteString(" ")
		}
		return sentence.String()
	}
}

func writeArchive(path string, messages int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, say, began := bufio.NewWriter(file), babble(1), time.Now().AddDate(-10, 0, 0)
	for i := range messages {
		_, _ = fmt.Fprintf(out, `{"time":%q,"role":%q,"text":%q}`+"\n", began.Add(time.Duration(i)*5*time.Minute).Format(time.RFC3339), []string{"person", "persona"}[i%2], say(15))
	}
	return errors.Join(out.Flush(), file.Close())
}

// archive measures a persona with 1,000,000 archived messages beside a new one.
func (b *bench) archive() error {
	return b.withRig(func(r *rig) error {
		var err error
		timed := func(n int, work func(int) error) (ms float64) {
			if err == nil {
				ms, err = median(n, work)
			}
			return ms
		}
		turn := func(who string) float64 {
			say := babble(2)
			return timed(40, func(int) error { return r.say(who, say(15)) })
		}
		path, ask := r.root.Path("archive.jsonl"), babble(3)
		_, old := r.create("Old", compatible)
		_, young := r.create("New", compatible)
		err = errors.Join(old, young, writeArchive(path, 1_000_000))
		fed := timed(1, func(int) error {
			_, err := r.Feed(r.ctx, "Old", path, true, nil)
			return err
		})
		figures := []figure{
			{name: "Feeding and indexing 1,000,000 messages", unit: "s", value: fed / 1000},
			{name: "  then a turn, beyond a new persona's", unit: "ms", value: turn("Old") - turn("New"), target: 15},
			{name: "  a recall", unit: "ms", target: 300, value: timed(21, func(int) error {
				_, err := r.recall("Old", ask(6))
				return err
			})},
			{name: "  opening the chat page", unit: "ms", target: 100, value: timed(21, func(int) error {
				page, err := r.Open(r.ctx, http.MethodGet, "/persona/Old/chat", nil)
				if err != nil {
					return err
				}
				_, err = io.Copy(io.Discard, page)
				return errors.Join(err, page.Close())
			})},
			{name: "  her night, with its diary", unit: "s", value: timed(1, func(int) error { return r.Post(r.ctx, client.Hers("Old", "/sleep"), nil, nil) }) / 1000},
		}
		if err == nil {
			b.report(figures...)
		}
		return err
	})
}

// forget removes a sentence that stands once among 1,000,000 messages.
func (b *bench) forget() error {
	return b.withRig(func(r *rig) error {
		path := r.root.Path("archive.jsonl")
		_, err := r.create("Old", compatible)
		if err = cmp.Or(err, writeArchive(path, 1_000_000)); err == nil {
			_, err = r.Feed(r.ctx, "Old", path, true, nil)
		}
		if err = cmp.Or(err, r.say("Old", "I live at 14 Rua das Flores.")); err != nil {
			return err
		}
		return b.timeEach("1,000,000 messages", 1, r.running("forget Flores", "forget --yes Flores", "recall harbour"))
	})
}
