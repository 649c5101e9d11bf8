package main

import (
	"net/http/httptest"
	"testing"

	"eternego/cycle/sandbox"
	"eternego/organs/organstest"
	"eternego/panel"
	"eternego/panel/client"
	"eternego/persona"
	"eternego/persona/personatest"
)

// Bytes do not vary between runs, so every feature that is added must keep to them.
func TestWhatSheSendsStaysWithinItsTargets(t *testing.T) {
	if !sandbox.Available() {
		t.Skip("the tool task needs a sandbox")
	}
	w := personatest.Empty(t, nil, func(o *persona.Options) { o.OpenOrgan = nil })
	daemon := httptest.NewServer(panel.New(panel.Options{Roster: w.Roster}))
	defer daemon.Close()
	r := &rig{Client: client.Client{URL: daemon.URL, Token: personatest.Token}, ctx: t.Context(), model: organstest.New(script)}
	r.server = r.model.Serve()
	defer r.server.Close()
	figures, err := r.cost()
	personatest.Must(t, err)
	for _, f := range figures {
		if f.misses() || f.value == 0 {
			t.Errorf("%s = %v, want at most %v", f.name, f.value, f.target)
		}
	}
}
