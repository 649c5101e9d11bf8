package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"eternego/cycle"
)

const (
	asJSON   = "application/json"
	asLines  = "application/x-ndjson"
	asEvents = "text/event-stream"
	asBytes  = "application/octet-stream"
)

// content is the types of a body, by media type. That of a stream is the type of each of its parts, and []byte is a file.
type content map[string]any

// rawAnswers is what the routes that write their own answers write, where they do not say so themselves.
func rawAnswers() map[string]content {
	const her = " /api/persona/{id}"
	return map[string]content{
		"POST" + her + "/turn":                 {asLines: cycle.Event{}},
		"POST" + her + "/command/events":       {asLines: cycle.Event{}},
		"POST" + her + "/approvals/{question}": {asJSON: Done{}, asLines: cycle.Event{}},
		"GET" + her + "/export":                {asBytes: []byte{}},
		"POST" + her + "/speak":                {"audio/*": []byte{}},
		"GET" + her + "/media/{filename}":      {"*/*": []byte{}},
		"GET" + her + "/workspace/file":        {"*/*": []byte{}},
		"GET" + her + "/calendar.ics":          {"text/calendar": ""},
		"POST /v1/chat/completions":            {asJSON: completion{}, asEvents: completion{}},

		"GET /api/board/export":                              {asBytes: []byte{}},
		"GET /api/board/artifacts/{number}/file":             {"*/*": []byte{}},
		"GET /api/dashboards/{dashboard}/panels/{panel}/csv": {"text/csv": ""},
		"GET" + her + "/media/{filename}/page":               {"image/jpeg": []byte{}},
	}
}

// document is /openapi.json in the making.
type document struct{ *huma.OpenAPI }

// openAPI describes routes that are registered anew for it, so that a start costs nothing and no schema in use is touched.
func openAPI(options Options) ([]byte, error) {
	r := &routes{Options: options, mux: http.NewServeMux()}
	r.described = newAPI(r.mux, options.Version)
	r.all()
	d := document{r.described.OpenAPI()}
	d.Info.Description = "In a stream of lines or events, the schema is that of each. A stream of events ends with `data: [DONE]`."
	raw := rawAnswers()
	for path, item := range d.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			ok := op.Responses["200"]
			if answer := raw[op.Method+" "+path]; answer != nil {
				ok.Content = d.media(answer)
			}
			if op.Metadata[mayBeNull] == true {
				ok.Content[asJSON].Schema = orNull(ok.Content[asJSON].Schema)
			}
			if strings.HasPrefix(path, "/v1/") {
				op.Responses["default"] = d.response("Error", content{asJSON: OpenAIProblem{}})
			}
		}
	}
	d.addUntyped(options.Frame)
	for name, schema := range d.Components.Schemas.Map() {
		allowAbsent(schema, d.Components.Schemas.TypeFromRef("#/components/schemas/"+name), false)
	}
	return json.Marshal(d.OpenAPI)
}

func (d document) media(body content) map[string]*huma.MediaType {
	all := map[string]*huma.MediaType{}
	for kind, example := range body {
		all[kind] = &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
		if _, file := example.([]byte); !file {
			all[kind].Schema = d.Components.Schemas.Schema(reflect.TypeOf(example), true, "")
		}
	}
	return all
}

func (d document) response(description string, body content) *huma.Response {
	return &huma.Response{Description: description, Content: d.media(body)}
}

// addUntyped adds the routes that do not go through huma.
func (d document) addUntyped(frame any) {
	text := func(in, name, description string) *huma.Param {
		return &huma.Param{In: in, Name: name, Description: description, Required: in == "path", Schema: &huma.Schema{Type: "string"}}
	}
	add := func(route, summary, status string, answer *huma.Response, params ...*huma.Param) *huma.Operation {
		op := named(operation(route, summary))
		op.Parameters, op.Responses = params, map[string]*huma.Response{status: answer, "default": d.response("Error", content{asJSON: Problem{}})}
		d.AddOperation(&op)
		return &op
	}
	anyone := []map[string][]string{{}}
	add("GET /openapi.json", "This document", "200", d.response("OK", content{asJSON: map[string]any{}}))
	add("GET /healthz", "Whether the daemon runs", "200", d.response("OK", content{asJSON: Health{}})).Security = anyone

	type signIn struct {
		Token string `json:"token"`
	}
	byLink := add("GET /signin", "Sign a browser in by a link, or show it the form", "200", d.response("The form", content{"text/html": ""}), text("query", "code", "From /api/link."))
	byToken := add("POST /signin", "Sign a browser in by the token", "303", nil)
	byToken.RequestBody = &huma.RequestBody{Required: true, Content: d.media(content{"application/x-www-form-urlencoded": signIn{}})}
	for _, op := range []*huma.Operation{byLink, byToken} {
		op.Security = anyone
		op.Responses["303"] = &huma.Response{Description: "The cookie is set"}
		op.Responses["401"] = d.response("The form, and why", content{"text/html": ""})
	}

	hook := add(WebhookRoute, "Call a webhook, with its key in place of the token", "200", d.response("OK", content{asJSON: Done{}}),
		text("path", "id", "Her id."), text("query", "key", "Or send it as a bearer token."), text("header", "Idempotency-Key", "The same one twice is one call."))
	hook.RequestBody = &huma.RequestBody{Description: "Any text, at most 64 KiB.", Content: d.media(content{"*/*": ""})}

	rpc := content{asJSON: map[string]any{}, asEvents: map[string]any{}}
	add(MCPRoute, "The MCP server, over streamable HTTP, with a key in place of the token", "200", d.response("OK", rpc)).
		RequestBody = &huma.RequestBody{Description: "A JSON-RPC message, at most 1 MiB.", Required: true, Content: d.media(content{asJSON: map[string]any{}})}

	if frame == nil {
		return
	}
	frames := d.response("A websocket. The server sends one such object in each text frame, and expects none.", content{asJSON: frame})
	add("GET /ws/system", "The status and the ends of turns of every persona, without their words", "101", frames)
	add("GET /ws/{id}", "The events and messages of one thread", "101", frames,
		text("path", "id", "Her id or name."), text("query", "thread", "main if left out."),
		text("query", "after", "First replay the messages after this id."), text("query", "html", "If present, frames also hold what the panel shows."))
}

func orNull(schema *huma.Schema) *huma.Schema {
	return &huma.Schema{Description: schema.Description, AnyOf: []*huma.Schema{schema, {Type: "null"}}}
}

// allowAbsent adds what huma leaves out of the schema of a struct: that a pointer to
// another may be null, and that the fields of one embedded by a pointer may be missing.
func allowAbsent(schema *huma.Schema, of reflect.Type, optional bool) {
	if of == nil || of.Kind() != reflect.Struct {
		return
	}
	for field := range of.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		pointer := field.Type.Kind() == reflect.Pointer
		switch property := schema.Properties[name]; {
		case field.Anonymous && name == "" && pointer:
			allowAbsent(schema, field.Type.Elem(), true)
		case field.Anonymous && name == "":
			allowAbsent(schema, field.Type, optional)
		case property == nil:
		case optional:
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		case options == "" && (pointer && property.Ref != "" || field.Type.Kind() == reflect.Map):
			schema.Properties[name] = orNull(property)
		}
	}
}
