// Package api is the JSON API. Each route is typed once, and /openapi.json is made from those types.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"eternego/home/disk"
	"eternego/home/refusal"
	"eternego/install"
	"eternego/persona"
)

// Options is what the API is given.
type Options struct {
	Roster  *persona.Roster
	Version string
	Link    func(ctx context.Context, from string) string // makes a sign-in link, for the user at that address if one is given
	Stop    func()                                        // stops the daemon
	Frame   any                                           // of the type that the websockets send

	Machine *install.Machine // that set-up looks at; this one if nil
}

type routes struct {
	Options
	mux       *http.ServeMux
	described huma.API                               // set while the routes are gone through for /openapi.json, and not to be served
	gate      func(huma.Context, func(huma.Context)) // optional; stands before each route
}

func newAPI(mux *http.ServeMux, version string) huma.API {
	plainErrors()
	config := huma.DefaultConfig("eternego", version)
	config.CreateHooks, config.DocsPath, config.SchemasPath, config.OpenAPIPath = nil, "", "", ""
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	return humago.New(mux, config)
}

// named gives an operation the id that /openapi.json needs.
func named(op huma.Operation) huma.Operation {
	op.OperationID = huma.GenerateOperationID(op.Method, op.Path, struct{}{})
	return op
}

// add has a route's schemas derived at its first use. All of them take 2 MiB and several milliseconds, and most are never called.
func add[I, O any](r *routes, op huma.Operation, run func(context.Context, *I) (*O, error)) {
	if r.described != nil {
		huma.Register(r.described, named(op), run)
		return
	}
	route := sync.OnceValue(func() http.Handler {
		mux := http.NewServeMux()
		api := newAPI(mux, r.Version)
		if api.UseMiddleware(refuseLarge); r.gate != nil {
			api.UseMiddleware(r.gate)
		}
		huma.Register(api, op, run)
		return mux
	})
	r.mux.HandleFunc(op.Method+" "+op.Path, func(w http.ResponseWriter, request *http.Request) { route().ServeHTTP(w, request) })
}

// describe adds to /openapi.json what the types do not say.
func (r *routes) describe(more func(*huma.OpenAPI)) {
	if r.described != nil {
		more(r.described.OpenAPI())
	}
}

// Register adds every route of the API to mux.
func Register(mux *http.ServeMux, options Options) {
	(&routes{Options: options, mux: mux}).all()
	described := sync.OnceValues(func() ([]byte, error) { return openAPI(options) })
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		if document, err := described(); err != nil {
			Fail(w, err)
		} else {
			WriteJSON(w, http.StatusOK, json.RawMessage(document))
		}
	})
}

func (r *routes) all() {
	r.daemon()
	r.roster()
	r.lifecycle()
	r.doctor()
	r.health()
	r.organs()
	r.settings()
	r.admin()
	r.talk()
	r.chat()
	r.glance()
	r.media()
	r.commands()
	r.setup()
	r.feed()
	r.permissions()
	r.secrets()
	r.keys()
	r.channels()
	r.plugins()
	r.background()
	r.diary()
	r.memory()
	r.history()
	r.workspace()
	r.templates()
	r.identity()
	r.instructions()
	r.calendar()
	r.board()
	r.dashboards()
	r.openAI()
	for _, prefix := range []string{"/api/", "/v1/"} {
		r.mux.HandleFunc(prefix, func(w http.ResponseWriter, _ *http.Request) {
			Refuse(w, http.StatusNotFound, "there is no such route for that method; /openapi.json lists them")
		})
	}
}

// Problem is the body of every error.
type Problem struct {
	Detail string `json:"detail" doc:"A sentence that names the cause and the cure."`
	status int
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus makes a Problem a huma.StatusError.
func (p *Problem) GetStatus() int { return p.status }

// plainErrors has huma's own refusals take the form of ours. huma keeps that choice in a variable.
var plainErrors = sync.OnceFunc(func() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		if refused := pastLimit(status, message); refused != nil {
			return refused
		}
		var details []string
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok { // without its value, which may be a key
				details = append(details, strings.TrimSuffix(detail.Message+" at "+detail.Location, " at "))
			}
		}
		if len(details) > 0 {
			message = "the request does not fit (" + strings.Join(details[:min(len(details), 3)], "; ") + ")"
		}
		return &Problem{message + "; /openapi.json describes this route", status}
	}
})

func problem(err error) *Problem {
	if known, ok := errors.AsType[*Problem](err); ok {
		return known
	}
	status := http.StatusInternalServerError
	switch {
	case disk.Unwritable(err):
		status, err = http.StatusInsufficientStorage, disk.Explain(err)
	case errors.Is(err, persona.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, persona.ErrConflict):
		status = http.StatusConflict
	case errors.Is(err, persona.ErrInvalid):
		status = http.StatusBadRequest
	case errors.Is(err, refusal.ErrForbidden):
		status = http.StatusForbidden
	}
	return &Problem{strings.ReplaceAll(err.Error(), "\n", "; "), status}
}

// WriteJSON answers with v.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // a caller that has gone needs no answer
}

// Refuse answers with a Problem.
func Refuse(w http.ResponseWriter, status int, sentence string) {
	WriteJSON(w, status, Problem{Detail: sentence})
}

// Fail answers with the Problem that err amounts to.
func Fail(w http.ResponseWriter, err error) { WriteJSON(w, problem(err).status, problem(err)) }

type body[T any] struct{ Body T }

// maxBody holds the largest message with the largest attachment, as JSON writes them.
const maxBody = 3 * (persona.MaxMessage + persona.MaxAttached)

// mayBeNull marks an operation whose answer is a pointer.
const mayBeNull = "may be null"

func operation(route, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	op := huma.Operation{Method: method, Path: path, Summary: summary}
	op.BodyReadTimeout = -1 // the panel paces every body
	if strings.HasSuffix(path, "/read") || strings.HasSuffix(path, "/turn") || strings.HasSuffix(path, "/completions") || path == importPath || strings.HasSuffix(path, "/evolve") {
		op.MaxBodyBytes = maxBody
	}
	return op
}

// handle adds a route that answers with JSON.
func handle[I, O any](r *routes, route, summary string, run func(context.Context, *I) (O, error)) {
	op := operation(route, summary)
	if reflect.TypeFor[O]().Kind() == reflect.Pointer {
		op.Metadata = map[string]any{mayBeNull: true}
	}
	add(r, op, func(ctx context.Context, in *I) (*body[O], error) {
		out, err := run(ctx, in)
		if err != nil {
			return nil, problem(err)
		}
		return &body[O]{out}, nil
	})
}

// handleRaw adds a route that writes its own answer. If run fails before it has written, the error is the answer.
func handleRaw[I any](r *routes, route, summary string, run func(context.Context, *I, http.ResponseWriter) error) {
	add(r, operation(route, summary), func(ctx context.Context, in *I) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(stream huma.Context) {
			_, w := humago.Unwrap(stream)
			if err := run(ctx, in, w); err != nil && w.Header().Get("Content-Type") == "" {
				Fail(w, err)
			} else if err != nil {
				panic(http.ErrAbortHandler) // so that a part is not taken for the whole
			}
		}}, nil
	})
}

// Who names a persona in a path.
type Who struct {
	ID string `path:"id" doc:"Her id, her name in any letter case, or - for the only persona."`
}

func (w Who) who() string { return w.ID }

type with[T any] struct {
	Who
	Body T
}

// hers adds a route below /api/persona/{id}.
func hers[I interface{ who() string }, O any](r *routes, route, summary string, run func(context.Context, *persona.Persona, *I) (O, error)) {
	method, path, _ := strings.Cut(route, " ")
	handle(r, method+" /api/persona/{id}"+path, summary, func(ctx context.Context, in *I) (none O, err error) {
		p, err := r.Roster.Find((*in).who())
		if err != nil {
			return none, err
		}
		return run(ctx, p, in)
	})
}

// hersRaw is hers for a route that writes its own answer.
func hersRaw[I interface{ who() string }](r *routes, route, summary string, run func(context.Context, *persona.Persona, *I, http.ResponseWriter) error) {
	method, path, _ := strings.Cut(route, " ")
	handleRaw(r, method+" /api/persona/{id}"+path, summary, func(ctx context.Context, in *I, w http.ResponseWriter) error {
		p, err := r.Roster.Find((*in).who())
		if err != nil {
			return err
		}
		return run(ctx, p, in, w)
	})
}

// Done is the answer of a route that only acts.
type Done struct {
	Status string `json:"status"`
}
