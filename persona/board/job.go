package board

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"eternego/home/prose"
)

//go:embed format.md
var replyFormat string

// What a job takes from a long thread, so that it fits a small model's context.
const (
	maxQuoted   = 8_000  // characters of a report or a verdict
	maxAllNotes = 20_000 // bytes; the newest note is given whole in any case
	maxListed   = 50     // artifacts
)

// brief gathers the texts of a job, and with them how far they can be trusted.
type brief struct {
	strings.Builder
	outside bool
	keys    []string
}

func (b *brief) from(writers ...Actor) {
	for _, by := range writers {
		b.outside, b.keys = b.outside || by.Outside, append(b.keys, strings.Fields(by.Keys)...)
		if by.Kind == ByKey {
			b.keys = append(b.keys, by.ID)
		}
	}
}

func (b *brief) section(heading, text string) {
	if text != "" {
		fmt.Fprintf(&b.Builder, "\n\n## %s\n%s", heading, strings.TrimSpace(text))
	}
}

// job reads the context of a run of t, as AI may see it.
func (v view) job(t *todo) (Job, error) {
	v.forAI = true
	words, err1 := v.textsOf(t)
	thread, err2 := v.thread(t)
	artifacts, err3 := v.artifactsOf(t)
	history, err4 := v.history(t)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return Job{}, err
	}
	p := v.projects[t.Project]
	job := Job{Todo: t.ID, Project: p.ID, Key: strings.ToLower(rand.Text()[:12]), Title: t.Title, ProjectName: p.Name, Folder: v.folderOf(p), Format: replyFormat}

	var b brief
	for _, writers := range []Writers{p.Writers, words.Writers} {
		for _, by := range writers {
			b.from(by)
		}
	}
	fmt.Fprintf(&b.Builder, "# Project: %s\nIts files are in %s, which all who work on it share. Keep your work there.", p.Name, job.Folder)
	b.section("Description", p.Description)
	b.section("Context", p.Context)
	job.About = b.String()

	b.Reset()
	fmt.Fprintf(&b.Builder, "# Todo %s: %s", number(t.ID), t.Title)
	b.section("Description", words.Description)
	b.section("Acceptance", words.Acceptance)
	b.latest(thread, Report)
	b.latest(thread, Verdict)
	b.artifacts(artifacts)
	b.arrival(history)
	if t.Failure != "" && !t.Judged {
		b.from(Actor{Kind: ByRun, Outside: t.RunOutside})
		b.section("The last run", t.Failure)
	}
	b.notes(thread)
	slices.Sort(b.keys)
	job.Message, job.Outside, job.Keys, job.Review = b.String(), b.outside, slices.Compact(b.keys), v.reviews(t, thread)
	return job, nil
}

func (b *brief) latest(thread []Remark, kind RemarkKind) {
	for _, r := range slices.Backward(thread) {
		if r.Kind == kind {
			b.from(r.By)
			b.section(fmt.Sprintf("Latest %s, by %s", kind, r.By.Name), prose.Clip(r.Text, maxQuoted))
			return
		}
	}
}

func (b *brief) artifacts(all []Artifact) {
	var lines []string
	seen := map[string]bool{}
	for _, a := range slices.Backward(all) {
		if !seen[a.Location] && len(lines) < maxListed {
			b.from(a.By)
			seen[a.Location], lines = true, append(lines, fmt.Sprintf("- %s (%s)", prose.Plain(a.Location), a.Action))
		}
	}
	slices.Reverse(lines)
	b.section("Artifacts", strings.Join(lines, "\n"))
}

func (b *brief) arrival(history []HistoryEvent) {
	for _, event := range slices.Backward(history) {
		if event.Kind == "edit" {
			continue
		}
		if event.Reason != "" {
			b.from(event.By)
			b.section("Why it came here", event.Reason)
		}
		return
	}
}

func (b *brief) notes(thread []Remark) {
	var lines []string
	room := maxAllNotes
	for _, r := range slices.Backward(thread) {
		if r.Kind != Note {
			continue
		}
		if room -= len(r.Text); room < 0 && len(lines) > 0 {
			lines = append(lines, "(Older notes are left out.)")
			break
		}
		b.from(r.By)
		lines = append(lines, fmt.Sprintf("- %s: %s", cmp.Or(r.By.Name, "Your person"), r.Text))
	}
	slices.Reverse(lines)
	b.section("Notes", strings.Join(lines, "\n"))
}
