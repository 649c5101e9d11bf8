package sqlite

import "encoding/json"

// JSON is v as text, for a column or for json_each. It is only for types that always encode.
func JSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}
