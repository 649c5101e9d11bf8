package life_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"eternego/home/life"
	"eternego/home/recall"
	"eternego/home/sqlite"
)

func forgetRecord(t *testing.T) *life.DB {
	db := life.Open(filepath.Join(t.TempDir(), "life.db"))
	t.Cleanup(func() { _ = db.Close() })
	if err := db.Create(); err != nil {
		t.Fatal(err)
	}
	return db
}

func TestForgetKnowsEveryTable(t *testing.T) {
	swept := []string{"messages", "threads", "prefixes", "approvals", "consolidations", "changes", "versions", "outcomes", "calendar", "editions", "proposals"}
	wordless := []string{"marks", "channels", "running", "exposures", "feeds", "fed_read", "usage", "calendar_runs", "sqlite_sequence"}
	tables, err := sqlite.All(forgetRecord(t), sqlite.Value[string], "SELECT name FROM sqlite_schema WHERE type = 'table'")
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		if !slices.Contains(swept, table) && !slices.Contains(wordless, table) {
			t.Errorf("Forget does not know the table %s; sweep it, or list it here if it holds nobody's words", table)
		}
	}
}

func TestForgetKnowsEveryDetailAndKeepsCallsWhole(t *testing.T) {
	m := life.Message{Thread: "cli:zq4821", Seq: 1, Role: life.Assistant, Origin: life.FromPersona, Text: "zq4821"}
	detail := reflect.ValueOf(&m.Detail).Elem()
	for i := range detail.NumField() {
		chosenByEternego := slices.Contains([]string{"Model", "Outcome", "Shape", "Claimed"}, detail.Type().Field(i).Name)
		if detail.Field(i).Kind() == reflect.String && !chosenByEternego {
			detail.Field(i).SetString("zq4821")
		}
	}
	call := life.Call{ID: "call_1", Name: "shell", Broken: "zq4821", Args: []byte(`{"a":[{"b":"\u0034821. Stays."}],"k4821":1,"n":14821,"big":12345678901234567890}`)}
	m.Calls, m.Call, m.Reasoning = []life.Call{call}, &call, []byte(`{"blocks":"4821"}`)
	db := forgetRecord(t)
	phrase, _ := recall.NewPhrase("4821")
	err := db.Write(func(tx *life.Tx) error { return tx.Place(&m) })
	if err == nil {
		err = db.Forget(t.Context(), life.Forgetting{Phrase: phrase, Remove: true, Found: func(life.Trace) {}})
	}
	if err != nil {
		t.Fatal(err)
	}
	row, err := sqlite.One(db, sqlite.Value[string], "SELECT thread || ' ' || text || detail FROM messages")
	if err != nil || strings.Contains(row, "821") || !strings.HasPrefix(row, "cli:") {
		t.Errorf("the row = %s, %v", row, err)
	}
	left, _ := db.Messages([]int64{m.ID})
	got := fmt.Sprintf("%s %s %s", left[0].Calls[0].ID, left[0].Calls[0].Name, left[0].Calls[0].Args)
	if want := `call_1 shell {"a":[{"b":"[…] Stays."}],"big":12345678901234567890,"n":"[…]"}`; got != want {
		t.Errorf("the call = %s, want %s", got, want)
	}
}
