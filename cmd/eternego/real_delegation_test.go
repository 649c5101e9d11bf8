//go:build real

package main

import (
	"path/filepath"
	"testing"

	model "eternego/organs/organstest"
)

func TestRealDelegation(t *testing.T) {
	v := visitAda(t)
	v.create("Rui")
	v.mind.Follow(model.InOrder(
		model.Call("delegate", model.Args("to", "Rui", "task", "Find out when the ferry to Trafaria runs on Sundays, and save the times. "+markup)),
		model.Say("Rui knows the ferries, so I have asked whether I may pass this to her."),
		model.Call("write_file", model.Args("path", filepath.Join(t.TempDir(), "ferry.md"), "content", "Hourly from 7:30")),
		model.Say("I have asked whether I may save them."),
		model.Say("It leaves Belém every hour from 7:30, and I have saved the times."),
		model.Say("Rui says that it leaves Belém every hour from 7:30.")))
	v.visit("chat")
	v.write("When does the ferry run on Sundays?")
	v.see("#questions", "give tasks to Rui")
	v.see("#messages", "Rui knows the ferries")
	v.inspect("delegation-asks")
	v.press(`#questions [data-answer="always"]`)
	v.see("main", "Rui waits for your approval")
	v.inspect("delegation-waits")

	v.press(`#messages a[href="/persona/Rui/chat"]`)
	v.see("body[data-live] #questions", "Delegated task")
	v.press("#open-threads")
	v.see("#threads a[href*=errand]", "Find out when the ferry")
	v.inspect("delegation-threads")
	v.press("#threads a[href*=errand]")
	v.see("body[data-live] .message .label", "From the persona Ada")
	v.see("#messages", markup)
	v.inspect("delegation-errand")
	v.press(`#questions [data-answer="once"]`)
	v.see("#messages", "I have saved the times")

	v.visit("chat")
	v.see("#messages", "Rui says that it leaves")
	v.visit("settings/permissions")
	v.see("main", "Give tasks to Rui")
	v.inspect("delegation-permissions")
}
