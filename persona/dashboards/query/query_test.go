package query

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"eternego/home/hometest"
	"eternego/home/sqlite"
)

var must = hometest.Must

// shop returns a runner, and a source in a folder of its own.
func shop(t *testing.T) (*Runner, Source) {
	path := filepath.Join(t.TempDir(), "it's a #shop?.db")
	must(t, os.WriteFile(path, nil, 0o600))
	db := sqlite.Open(path)
	must(t, errors.Join(db.Script(`CREATE TABLE orders (id INTEGER PRIMARY KEY, day DATE, code TEXT, total REAL);
		INSERT INTO orders VALUES (1, '2027-03-01', '007', 2.5), (9007199254740993, '2027-03-02', '7', NULL);
		CREATE VIRTUAL TABLE notes USING fts5(text); INSERT INTO notes VALUES ('ripe pears');
		CREATE VIEW codes AS SELECT code FROM orders`), db.Close()))
	r := NewRunner()
	t.Cleanup(r.Rest)
	return r, Source{Path: path}
}

func ask(t *testing.T, r *Runner, source Source, sql string) (string, error) {
	values := map[string]string{"code": "007", "n": "1", "sly": "x' OR 1=1 --"}
	figures, err := r.Run(t.Context(), Request{Source: source, SQL: sql, Values: values, Rows: 3, Bytes: 200, Cell: 80})
	if err != nil {
		return "", err
	}
	rows, err := json.Marshal(figures.Rows)
	return string(rows) + map[bool]string{true: " and more"}[figures.More], err
}

const forever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

func TestRowsComeBackAsTheyAreStored(t *testing.T) {
	r, source := shop(t)
	for sql, want := range map[string]string{
		"SELECT * FROM orders;; -- all":                      `[[1,"2027-03-01","007",2.5],[9007199254740993,"2027-03-02","7",null]]`,
		"SELECT id FROM orders WHERE code = :code":           `[[1]]`,
		"SELECT count(*) > :n, typeof(@n) FROM codes":        `[[1,"text"]]`,
		"SELECT id FROM orders WHERE code = :sly":            `[]`,
		"SELECT text FROM notes WHERE notes MATCH 'pears'":   `[["ripe pears"]]`,
		"SELECT value FROM json_each('[1,2,3]')":             `[[1],[2],[3]]`,
		"VALUES (x'0102', 9e999, '', 'a' || char(0) || 'b')": `[["(2 bytes)","∞","","a\u0000b"]]`,
		forever + "SELECT i FROM n":                          `[[1],[2],[3]] and more`,
		forever + "SELECT printf('%.99c', 'a') FROM n":       `[["` + strings.Repeat("a", 80) + `…"],["` + strings.Repeat("a", 80) + `…"]] and more`,
	} {
		if got, err := ask(t, r, source, sql); got != want || err != nil {
			t.Errorf("%s gave %s, %v", sql, got, err)
		}
	}
}

func TestOnlyOneSelectIsRun(t *testing.T) {
	r, source := shop(t)
	before, err := os.ReadFile(source.Path)
	must(t, err)
	folder := t.TempDir()
	other := "'" + filepath.Join(folder, "other.db") + "'"
	for _, each := range []Source{source, {Schema: "CREATE TABLE orders (id, code)"}} {
		for _, sql := range []string{
			"DELETE FROM orders", "UPDATE orders SET code = 1 RETURNING id", "INSERT INTO orders (id) SELECT 5", "DROP TABLE orders",
			"WITH a AS (SELECT 1) DELETE FROM orders", "CREATE TEMP TABLE t AS SELECT 1", "BEGIN", "ANALYZE", "REINDEX", "VACUUM",
			"ATTACH " + other + " AS o", "VACUUM INTO " + other, "VACUUM INTO (SELECT " + other + ")", "SELECT 1; ATTACH " + other + " AS o",
			"PRAGMA query_only = 0", "PRAGMA data_version", "SELECT 1; PRAGMA hard_heap_limit = 1", "SELECT * FROM pragma_database_list",
			"SELECT load_extension('x')", "SELECT data FROM SQLITE_DBPAGE", "EXPLAIN SELECT 1", "SELECT 1; SELECT 2", "SELECT 1\x00; SELECT 2", "-- nothing", "SELECT ?",
		} {
			if got, err := ask(t, r, each, sql); !errors.As(err, new(Refusal)) || strings.Contains(err.Error(), "fail") {
				t.Errorf("%s gave %s, %v", sql, got, err)
			}
		}
	}
	after, err := os.ReadFile(source.Path)
	must(t, err)
	if made, _ := os.ReadDir(folder); string(after) != string(before) || len(made) > 0 {
		t.Errorf("the source changed, or %v were made", made)
	}
}

func TestAQueryIsHeldToItsLimits(t *testing.T) {
	r, source := shop(t)
	for sql, want := range map[string]error{
		"SELECT zeroblob(2000000000)":                                          errValue,
		forever + "SELECT group_concat(i) FROM (SELECT i FROM n LIMIT 300000)": errValue,
		forever + "SELECT i, zeroblob(900000) || i FROM n ORDER BY i DESC":     errMemory,
		forever + "SELECT count(DISTINCT zeroblob(900000) || i) FROM n":        errMemory,
		"SELECT 1" + strings.Repeat(", 1", MaxColumns):                         errColumns,
	} {
		if _, err := ask(t, r, source, sql); !errors.Is(err, want) {
			t.Errorf("%.100s gave %v", sql, err)
		}
	}
	r.patience = 100 * time.Millisecond
	if _, err := ask(t, r, source, forever+"SELECT count(*) FROM n"); !errors.Is(err, errTime) {
		t.Errorf("an endless query gave %v", err)
	}
	r.patience = maxTime
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := r.Run(ctx, Request{Source: source, SQL: forever + "SELECT count(*) FROM n"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a query that was called off gave %v", err)
	}
	if got, err := ask(t, r, source, "SELECT 1"); got != "[[1]]" {
		t.Errorf("the next query gave %s, %v", got, err)
	}
}

func TestABuiltSourceShowsOnlyWhatWasCopiedIntoIt(t *testing.T) {
	r, source := shop(t)
	source.Schema, source.Fill = "CREATE TABLE days (day TEXT); CREATE TABLE given (a, b)", "INSERT INTO days SELECT day FROM stored.orders"
	source.Rows = map[string][][]any{"given": {{1.5, nil}, {"x", 2}}}
	for sql, want := range map[string]string{
		"SELECT min(day) FROM days": `[["2027-03-01"]]`, "SELECT * FROM given": `[[1.5,null],["x",2]]`,
		"": `[["days","day","TEXT"],["given","a",""],["given","b",""]]`, "SELECT * FROM stored.orders": "", "SELECT * FROM orders": "",
	} {
		if got, err := ask(t, r, source, sql); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %s, %v", sql, got, err)
		}
	}
}

func TestAFileThatIsNoDatabaseIsNamedAsSuch(t *testing.T) {
	r, source := shop(t)
	must(t, os.WriteFile(source.Path, []byte(strings.Repeat("day,total\n", 100)), 0o600))
	if _, err := ask(t, r, source, "SELECT * FROM orders"); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Errorf("it gave %v", err)
	}
}
