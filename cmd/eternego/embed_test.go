package main

import (
	"strings"
	"testing"

	model "eternego/organs/organstest"
	"eternego/panel/api"
)

func TestAnEmbeddingModelIsSetUsedAndCleared(t *testing.T) {
	embedder := new(model.Embedder)
	embedder.Load("small", model.Weights{Dimensions: 384, Synonyms: map[string]string{"dog": "spaniel"}})
	server := embedder.Serve()
	defer server.Close()
	c := newMemoryCLI(t, model.InOrder())
	c.run(0, "-z", "Our spaniel snores.")
	c.want(1, "memory embed", "she has no embedding model")
	c.want(2, "config set embedding small", "embedding.name")
	c.want(1, "config set embedding.url "+server.URL, "give its name")
	c.want(1, "config set embedding.name small", "did not work as an embedding model")
	c.want(0, "config set embedding.name small embedding.url "+server.URL)
	var found []api.Recalled
	if note := c.decode(&found, "recall dog"); note != "" || len(found) == 0 || found[0].Text != "Our spaniel snores." {
		t.Errorf("recall = %+v, %q; want the spaniel and no note", found, note)
	}
	c.want(0, "memory embed", "2 messages")

	server.Close()
	if note := c.decode(&found, "recall spaniel"); !strings.Contains(note, "degraded") || len(found) == 0 {
		t.Errorf("recall = %+v, %q; want the spaniel, marked degraded", found, note)
	}
	c.want(0, "status", "degraded", "nothing answers")
	c.want(0, "config set embedding none")
	if note := c.decode(&found, "recall spaniel"); note != "" {
		t.Errorf("recall notes %q with no embedding model", note)
	}
}
