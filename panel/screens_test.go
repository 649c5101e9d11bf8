package panel_test

import (
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"eternego/home"
	"eternego/home/life"
	model "eternego/organs/organstest"
	"eternego/persona"
)

func TestEveryLinkLeadsToAPageHoweverSheIs(t *testing.T) {
	const markup, secret = `<blink>"'`, "a-value-that-no-page-may-hold"
	s := newSite(t, model.InOrder(model.Call("write_file", `{"path":"a&b.md","content":"<blink>"}`), model.Say(markup), model.Answer{Status: 401, Error: markup}))
	s.expect("POST /api/persona/{id}/secrets", `{"name":"shop/token","value":"`+secret+`"}`, 200, "saved")
	s.Set("name", "Ada "+markup, "description", markup)
	s.Say(markup)
	links := regexp.MustCompile(`<a [^>]*href="([^"]*)"`)
	walk := func(state home.Status) {
		seen, due := map[string]bool{}, []*url.URL{{Path: "/persona/" + s.ID() + "/chat"}}
		for ; len(due) > 0; due = due[1:] {
			page := s.expect("GET "+due[0].RequestURI(), "", 200, "")
			if strings.Contains(page, "<blink") || strings.Contains(page, secret) || strings.Contains(page, "ZgotmplZ") || strings.Contains(page, `<div class="notice bad"><p>`) != (state == home.Sick) {
				t.Errorf("while she is %s, %s is %s", state, due[0], page)
			}
			for _, link := range links.FindAllStringSubmatch(page, -1) {
				to, err := due[0].Parse(html.UnescapeString(link[1]))
				must(t, err)
				kind := to.Path + "?" + regexp.MustCompile(`=[^&]*`).ReplaceAllString(to.RawQuery, "") // months have no end
				if strings.HasPrefix(to.Path, "/persona/") && !seen[kind] {
					seen[kind], due = true, append(due, to)
				}
			}
		}
		if len(seen) < 30 {
			t.Errorf("only %v can be reached", seen)
		}
	}
	walk(home.Active)
	s.Events(s.Talk(persona.Words{Text: "again"}))
	walk(home.Sick)
	must(t, s.SetStatus(home.Hibernate))
	walk(home.Hibernate)
}

func TestACommandInABannerOrNoticeHasItsLink(t *testing.T) {
	s := newSite(t, nil)
	must(t, s.Home.Base.Remove("diary.pub"))
	s.expect("GET /persona/{id}/calendar", "", 200, `/status/diary">See her diary`)
	for text, link := range map[string]string{
		"I propose one. It waits for you: `eternego instructions proposals 3` shows it, and `accept` or `reject` settles it.": "instructions/proposals",
		"give her one with `eternego config set eye.name MODEL`":                                                              "settings/organs",
		"give it with `eternego config set search.url URL`":                                                                   "settings/day",
	} {
		must(t, s.Home.Life.Write(func(tx *life.Tx) error {
			_, err := tx.Add(&life.Message{Thread: life.Main, Seq: life.Aside, Role: life.Assistant, Origin: life.FromPersona, Text: text, Detail: life.Detail{Report: true}})
			return err
		}))
		if page := s.expect(chatPart+"stretch", "", 200, `href="/persona/`+s.ID()+"/"+link+`"`); strings.Contains(page, "settles it") {
			t.Errorf("a proposal still sends its reader to a terminal: %s", page)
		}
	}
	s.expect("GET /persona/{id}/cures?for=her+Slack+channel:+it+cannot+be+reached", "", 200, `/settings/channels"`)
	s.expect("GET /persona/{id}/cures?for=`eternego+wake`", "", 200, `href="/persona/`+s.ID()+`/status/lifecycle"`)
	s.expect("GET /persona/{id}/cures?for=`eternego+restore+--replace`", "", 200, `href="/onboarding/migrate"`)
}
