package cycle

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// asLists makes a list of one from an object that stands where a list should, as small models write it.
func asLists(raw json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(raw, &given) // the caller reports what does not parse
	for key, value := range given {
		if field := schema.Properties[key]; field != nil && slices.Contains(field.Types, "array") && value[0] == '{' {
			given[key] = slices.Concat([]byte("["), value, []byte("]"))
			raw, _ = json.Marshal(given) // it was JSON a moment ago
		}
	}
	return raw
}

// withoutNull gives each field of schema one type, since some services refuse a tool with ["null", "array"] in it.
func withoutNull(schema *jsonschema.Schema) *jsonschema.Schema {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	if schema.Items != nil {
		withoutNull(schema.Items)
	}
	for _, field := range schema.Properties {
		withoutNull(field)
	}
	return schema
}
