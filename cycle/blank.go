package cycle

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// withoutBlankLists drops the {} that small models write for a list which they mean to leave out.
func withoutBlankLists(raw json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(raw, &given) // the caller reports what does not parse
	fields := len(given)
	maps.DeleteFunc(given, func(key string, value json.RawMessage) bool {
		field := schema.Properties[key]
		return field != nil && slices.Contains(field.Types, "array") && value[0] == '{' && strings.TrimSpace(string(value[1:])) == "}"
	})
	if len(given) < fields {
		raw, _ = json.Marshal(given) // it was JSON a moment ago
	}
	return raw
}
