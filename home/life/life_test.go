package life

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eternego/home/sqlite"
)

func TestMigrationIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "life #1?.db")
	// with opens the record as a release that has these further steps would, and returns its conversation.
	with := func(more ...string) (string, error) {
		db := Open(path)
		defer db.Close() //nolint:errcheck // it only read
		db.file.Steps = append(db.file.Steps, more...)
		messages, err := db.Conversation(Main, 0, 0, 10)
		if err != nil {
			return "", err
		}
		return messages[0].Text, nil
	}
	db := Open(path)
	if err := db.Create(); err != nil {
		t.Fatal(err)
	}
	err := db.Write(func(tx *Tx) error {
		_, err := tx.Deliver(&Message{Thread: Main, Role: Person, Text: "hello"})
		return err
	})
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}

	const shout = "UPDATE messages SET text = upper(text)"
	if _, err := with(shout, "this step fails"); err == nil || !strings.Contains(err.Error(), "is unchanged") {
		t.Errorf("a failing migration gave %v", err)
	}
	if text, err := with(); text != "hello" {
		t.Errorf("after a failed migration the record holds %q, %v", text, err)
	}
	if text, err := with(shout); text != "HELLO" {
		t.Errorf("after a migration the record holds %q, %v", text, err)
	}
	copies, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.before-*"))
	snapshot := sqlite.Open(copies[0])
	defer snapshot.Close() //nolint:errcheck // it only read
	if text, err := sqlite.One(snapshot, sqlite.Value[string], "SELECT text FROM messages"); text != "hello" {
		t.Errorf("the copy from before holds %q, %v", text, err)
	}

	before, _ := os.ReadFile(path)
	_, err = with()
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "newer eternego") || !bytes.Equal(before, after) {
		t.Errorf("an older release gave %v, and left the file alone: %v", err, bytes.Equal(before, after))
	}
}
