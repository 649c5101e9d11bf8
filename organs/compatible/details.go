package compatible

import (
	"encoding/json"
	"maps"
	"strings"
)

// joined puts together the blocks of reasoning that OpenRouter streams in pieces. A signature holds only for a whole one.
func joined(pieces []json.RawMessage) (whole []json.RawMessage) {
	type growing struct {
		fields map[string]any
		field  string // that has its words
		words  strings.Builder
	}
	var blocks []*growing
	for _, piece := range pieces {
		var fields map[string]any
		if json.Unmarshal(piece, &fields) != nil || fields == nil {
			continue
		}
		maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil || value == "" })
		kind, _ := fields["type"].(string)
		field := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[kind]
		if n := len(blocks) - 1; n < 0 || field == "" || blocks[n].field != field || blocks[n].fields["signature"] != nil {
			blocks = append(blocks, &growing{fields: map[string]any{}, field: field})
		}
		last := blocks[len(blocks)-1]
		words, _ := fields[field].(string)
		last.words.WriteString(words)
		maps.Copy(last.fields, fields)
	}
	for _, block := range blocks {
		if block.field != "" {
			block.fields[block.field] = block.words.String()
		}
		data, _ := json.Marshal(block.fields) // they were read from JSON
		whole = append(whole, data)
	}
	return whole
}
