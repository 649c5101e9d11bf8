package organstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// embedderWindow is the bytes of one text that the fake embedder takes.
const embedderWindow = 800

// Weights is one embedding model. A text's vector is the sum of its words', and synonyms share theirs.
type Weights struct {
	Seed       uint64
	Dimensions int
	Synonyms   map[string]string
}

// Vector returns what the model makes of text.
func (w Weights) Vector(text string) []float32 {
	sum := make([]float32, w.Dimensions)
	for _, word := range append(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), "") {
		if synonym, ok := w.Synonyms[word]; ok {
			word = synonym
		}
		hash := fnv.New64a()
		hash.Write([]byte(word))
		numbers := rand.New(rand.NewPCG(w.Seed, hash.Sum64()))
		for i := range sum {
			sum[i] += float32(numbers.NormFloat64()) * float32(len(word)+1)
		}
	}
	return sum
}

// Embedder is a server of embedding models, for each protocol that has them. It refuses an unknown
// model, a wrong key, an empty or long text and a large batch, as one or another real server does.
type Embedder struct {
	Key string // that it demands, if any; set before it is used

	mu      sync.Mutex
	models  map[string]Weights
	trouble func(texts []string) Answer
	texts   []string
}

// Load gives a name to weights, in place of any that had it.
func (e *Embedder) Load(name string, weights Weights) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.models == nil {
		e.models = map[string]Weights{}
	}
	e.models[name] = weights
}

// Trouble has each request that is in order fail or hang if its Answer says so. nil ends that.
func (e *Embedder) Trouble(answer func(texts []string) Answer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.trouble = answer
}

// Texts returns the texts that it was sent since it was last asked this.
func (e *Embedder) Texts() (texts []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	texts, e.texts = e.texts, nil
	return texts
}

// Serve starts it on a loopback port. The caller closes it.
func (e *Embedder) Serve() *httptest.Server {
	mux := http.NewServeMux()
	for _, route := range []string{"/api/embed", "/v1/embeddings", "/openai/v1/embeddings", "/openai/deployments/{model}/embeddings", "/v1beta/models/{model}"} {
		mux.HandleFunc("POST "+route, e.embed)
	}
	mux.HandleFunc("GET /v1beta/models/{model}", func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, object{}) })
	return httptest.NewServer(mux)
}

func (e *Embedder) embed(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Input    []string
		Requests []struct{ Content geminiContent }
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	request.Model = cmp.Or(strings.TrimSuffix(r.PathValue("model"), ":batchEmbedContents"), request.Model)
	for _, each := range request.Requests {
		request.Input = append(request.Input, each.Content.text())
	}
	e.mu.Lock()
	weights, known := e.models[request.Model]
	trouble := e.trouble
	e.texts = append(e.texts, request.Input...)
	e.mu.Unlock()
	answer := admit(r, e.Key)
	switch {
	case answer.Status != 0:
	case err != nil || len(request.Input) == 0 || slices.Contains(request.Input, ""):
		answer = Answer{Status: http.StatusBadRequest, Error: "invalid input"}
	case !known:
		answer = Answer{Status: http.StatusNotFound, Error: fmt.Sprintf("model %q not found, try pulling it first", request.Model)}
	case len(request.Input) > 32:
		answer = Answer{Status: http.StatusRequestEntityTooLarge, Error: "batch size > maximum allowed batch size 32"}
	case slices.ContainsFunc(request.Input, func(text string) bool { return len(text) > embedderWindow }):
		answer = Answer{Status: http.StatusBadRequest, Error: "the input length exceeds the context length"}
	case trouble != nil:
		answer = trouble(request.Input)
	}
	if answer.Hang {
		<-r.Context().Done()
		return
	}
	if answer.Status != 0 {
		fail(w, r, answer)
		return
	}
	var vectors [][]float32
	var data, values []object
	for i, text := range request.Input {
		vectors = append(vectors, weights.Vector(text))
		values = append(values, object{"values": vectors[i]})
		data = slices.Insert(data, 0, object{"object": "embedding", "index": i, "embedding": vectors[i]}) // only the index promises an order
	}
	switch service(r) {
	case ollama:
		send(w, http.StatusOK, object{"model": request.Model, "embeddings": vectors})
	case gemini:
		send(w, http.StatusOK, object{"embeddings": values})
	default:
		send(w, http.StatusOK, object{"object": "list", "model": request.Model, "data": data})
	}
}
