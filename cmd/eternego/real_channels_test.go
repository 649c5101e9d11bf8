//go:build real

package main

import (
	"encoding/json"
	"testing"

	"github.com/chromedp/chromedp"

	fake "eternego/persona/channels/channelstest"
	"eternego/persona/personatest"
)

func TestRealBrowserChannels(t *testing.T) {
	service := fake.Telegram()
	defer service.Close()
	v := visitAda(t)
	v.visit("settings/channels")
	v.press("#add-slack > summary")
	if manifest := v.see("#add-slack .pasted", "Eternego"); !json.Valid([]byte(manifest)) {
		t.Errorf("the manifest to paste is %s", manifest)
	}
	v.press("#add-telegram > summary")
	v.see("#add-telegram", "BotFather")
	v.press("#address-telegram > summary")
	v.fill("#token-telegram [name=url]", service.URL())
	if v.see("#token-telegram [name=url]", "") != service.URL() {
		t.Fatal("the form would not go to the test's own server")
	}
	v.fill("#token-telegram [type=password]", "1:wrong\r")
	v.see("#token-telegram .error", "token")
	v.inspect("channels-empty")
	v.fill("#token-telegram [type=password]", service.Token()+"\r")
	v.see("#channel-telegram", "not paired")

	code := codeFrom(t, service)
	v.fill("#pair-telegram input", "000\r")
	v.see("#pair-telegram .error", "no pairing code")
	v.inspect("channels-pairing")
	v.fill("#pair-telegram input", code+"\r")
	v.see("#channel-telegram", "Paired with olga")
	v.see("#channel-telegram .tag", "connected")
	service.Say(fake.Said{Account: "olga", Text: markup})
	awaitChat(t, service, "You said")
	v.visit("chat")
	v.see("main", markup)

	v.visit("settings/channels")
	service.Revoke()
	v.see("#channel-telegram .notice", "token")
	v.inspect("channels-trouble")
	personatest.Must(t, v.root.Write("settings.json", []byte(`{"admin_enabled": true}`)))
	v.do(chromedp.Navigate(v.panel + "/admin"))
	v.see("#personas", "Telegram in trouble")

	v.visit("settings/channels")
	v.press("#change-telegram > summary")
	v.saved("#token-telegram [data-post$=unpair]", "unpaired")
	v.saved("#token-telegram .danger", "removed")
	v.see("#channel-telegram", "not there yet")
}
