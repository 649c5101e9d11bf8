package main

import (
	"testing"

	model "eternego/organs/organstest"
	"eternego/panel/api"
)

func TestChangesAreListedWithTheirWordsAndUndone(t *testing.T) {
	c := newMemoryCLI(t, model.InOrder(model.Call("remember", `{"text":"Keeps bees"}`)))
	c.want(0, "memory changes --json", "[]")
	c.run(0, "-z", "I have two hives")
	c.want(0, "memory changes", "person.md", "+ Keeps bees", "I have two hives")
	c.want(0, "memory undo 1", "undo of 1", "- Keeps bees")
	c.want(1, "memory undo 1", "nothing to undo")
	c.want(1, "memory undo 7", "there is no change 7")
	c.want(2, "memory undo bees", "not the number of a change")
	var all, last []api.Change
	if c.decode(&all, "memory changes"); len(all) != 2 || !all[0].Undone || all[1].Undoes != 1 {
		t.Errorf("changes = %+v, want the first undone by the second", all)
	}
	if c.decode(&last, "memory changes ada --last 1"); len(last) != 1 || last[0].ID != 2 {
		t.Errorf("the last change = %+v, want the second", last)
	}
}
