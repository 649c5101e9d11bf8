package prose

import (
	"encoding/json"
	"strings"
)

// JSON is v on one line, with <, > and & left as they are, for a person or a model to read.
func JSON(v any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return strings.TrimSuffix(out.String(), "\n"), err
}
