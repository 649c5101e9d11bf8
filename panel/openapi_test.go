package panel_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	model "eternego/organs/organstest"
	"eternego/panel"
	"eternego/panel/pages"
)

type described struct {
	OperationID string
	Summary     string
	Parameters  []struct{ In, Name string }
	RequestBody *describedBody
	Responses   map[string]describedBody
}

type describedBody struct {
	Description string
	Content     map[string]struct{ Schema *jsonschema.Schema }
}

// document is /openapi.json, with its operations by route.
type document struct {
	t       *testing.T
	routes  map[string]described
	schemas map[string]*jsonschema.Schema
}

func (s site) document() document {
	var read struct {
		OpenAPI    string
		Paths      map[string]map[string]described
		Components struct{ Schemas map[string]*jsonschema.Schema }
	}
	text := s.expect("GET /openapi.json", "", 200, `"openapi":"3.1`)
	must(s.T, json.Unmarshal([]byte(strings.ReplaceAll(text, "#/components/schemas/", "#/$defs/")), &read))
	d := document{s.T, map[string]described{}, read.Components.Schemas}
	for path, methods := range read.Paths {
		for method, op := range methods {
			d.routes[strings.ToUpper(method)+" "+path] = op
		}
	}
	return d
}

func (d document) resolve(schemas ...*jsonschema.Schema) *jsonschema.Resolved {
	d.t.Helper()
	resolved, err := (&jsonschema.Schema{AllOf: schemas, Defs: d.schemas}).Resolve(nil)
	must(d.t, err)
	return resolved
}

// holds checks that an answer is what the document says of its route.
func (d document) holds(route string, got answer) {
	d.t.Helper()
	responses := d.routes[route].Responses
	status := map[int]string{200: "200", 101: "101"}[got.status]
	if status == "" {
		status = "default"
	}
	kind, _, _ := strings.Cut(got.header.Get("Content-Type"), ";")
	content := responses[status].Content
	if _, anything := content["*/*"]; anything {
		return
	}
	if content[kind].Schema == nil {
		d.t.Errorf("%s gave %d as %q, which is not described", route, got.status, kind)
		return
	}
	if !strings.Contains(kind, "json") && kind != "text/event-stream" {
		return
	}
	schema := d.resolve(content[kind].Schema)
	for line := range strings.Lines(got.body) {
		var value any
		if line = strings.TrimSpace(strings.TrimPrefix(line, "data: ")); line != "" && line != "[DONE]" {
			must(d.t, json.Unmarshal([]byte(line), &value))
			if err := schema.Validate(value); err != nil {
				d.t.Errorf("%s gave %.200s: %.600s", route, line, err)
			}
		}
	}
}

// patterns lists what a mux has. It offers no such list, so this reads its insides.
func patterns(mux *http.ServeMux) (found []string) {
	seen := map[uintptr]bool{}
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() && !seen[v.Pointer()] {
				seen[v.Pointer()] = true
				walk(v.Elem())
			}
		case reflect.Struct:
			if v.Type().Name() == "pattern" {
				found = append(found, v.FieldByName("str").String())
			}
			for _, field := range v.Fields() {
				walk(field)
			}
		case reflect.Slice, reflect.Map:
			for _, each := range v.Seq2() {
				walk(each)
			}
		default:
		}
	}
	walk(reflect.ValueOf(mux))
	return found
}

func TestTheDocumentHoldsEveryRouteAndNoOther(t *testing.T) {
	s := newSite(t, nil)
	d := s.document()
	all, inside := panel.Routers(panel.Options{Roster: s.Roster})
	screens := http.NewServeMux()
	pages.Register(screens, s.Roster, "")
	notAPI := append(patterns(screens), "GET /signin/style.css", "GET /signin/{page...}", pages.AppRoute, "/api/", "/v1/", "/mcp", "/mcp/{$}")
	served := slices.DeleteFunc(append(patterns(all), patterns(inside)...), func(route string) bool { return slices.Contains(notAPI, route) })
	for _, route := range served {
		if _, ok := d.routes[route]; !ok {
			t.Errorf("%s is served and not described; see addUntyped", route)
		}
	}
	for route := range d.routes {
		if !slices.Contains(served, route) {
			t.Errorf("%s is described and not served", route)
		}
	}
}

func TestTheDocumentIsValid(t *testing.T) {
	d := newSite(t, nil).document()
	ids := map[string]bool{"": true}
	var schemas []*jsonschema.Schema
	for route, op := range d.routes {
		if op.OperationID == "" || ids[op.OperationID] || op.Summary == "" {
			t.Errorf("%s has the id %q and the summary %q", route, op.OperationID, op.Summary)
		}
		ids[op.OperationID] = true
		var named, given []string
		for _, match := range regexp.MustCompile(`{(.*?)}`).FindAllStringSubmatch(route, -1) {
			named = append(named, match[1])
		}
		for _, each := range op.Parameters {
			if each.In == "path" {
				given = append(given, each.Name)
			}
		}
		if slices.Sort(named); !slices.Equal(named, slices.Sorted(slices.Values(given))) {
			t.Errorf("%s has the path parameters %v", route, given)
		}
		for status, response := range op.Responses {
			if response.Description == "" || len(response.Content) == 0 && status != "303" {
				t.Errorf("%s does not say what its answer %s is; see rawAnswers", route, status)
			}
		}
		for _, body := range slices.AppendSeq([]describedBody{*orNone(op.RequestBody)}, maps.Values(op.Responses)) {
			for _, media := range body.Content {
				schemas = append(schemas, media.Schema)
			}
		}
	}
	d.resolve(schemas...)
}

func orNone(body *describedBody) *describedBody {
	if body == nil {
		return new(describedBody)
	}
	return body
}

func TestAnswersAreAsDescribed(t *testing.T) {
	s := newSite(t, model.InOrder(model.Call("write_file", `{"path":"a","content":"b"}`, "read_file", model.Args("path", t.TempDir())), model.Say("Done.")))
	d := s.document()
	conn, _ := s.socket("/ws/ada?html", http.Header{"Authorization": {bearer}})
	const her = " /api/persona/{id}"
	for _, call := range [][2]string{
		{"POST" + her + "/turn", `{"message":"hello"}`},
		{"POST" + her + "/turn", `{}`},
		{"POST" + her + "/command", `{"message":"hello"}`},
		{"POST" + her + "/sleep", ""},
		{"POST /v1/chat/completions", `{"model":"ada","messages":[{"role":"user","content":"hi"}]}`},
		{"POST /v1/chat/completions", `{"model":"ada","messages":[{"role":"user","content":"hi"}],"stream":true,"stream_options":{"include_usage":true}}`},
		{"POST /v1/chat/completions", `{"model":"nobody","messages":[{"role":"user","content":"hi"}]}`},
	} {
		d.holds(call[0], s.do(call[0], call[1], "Authorization", bearer))
	}
	for frame := ""; !strings.Contains(frame, `"type":"done"`); {
		_, data, err := conn.ReadMessage()
		must(t, err)
		frame = string(data)
		d.holds("GET /ws/{id}", answer{101, http.Header{"Content-Type": {"application/json"}}, frame})
	}
	for route := range d.routes {
		// What is not hers looks at this machine, for model servers and the like.
		if strings.HasPrefix(route, "GET"+her) || slices.Contains([]string{"GET /api/personas", "GET /api/templates", "GET /healthz", "GET /v1/models"}, route) {
			d.holds(route, s.do(route, "", "Authorization", bearer))
		}
	}
}
