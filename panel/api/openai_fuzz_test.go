package api

import (
	"encoding/json"
	"io"
	"testing"
)

func FuzzEachPartOfAMessageIsTextOrAFile(f *testing.F) {
	f.Add(`[{"text":"a"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]`)
	f.Add(`[{"type":"input_audio","input_audio":{"data":"AA==","format":"wav"}},{"type":"file","file":{"filename":"a","file_data":"data:;base64,!"}},7]`)
	f.Fuzz(func(t *testing.T, content string) {
		var m requestMessage
		_ = json.Unmarshal([]byte(content), &m.Content) // what is no JSON stays nil
		_, files, err := m.read(func(name string, file io.Reader) (string, error) {
			_, err := io.Copy(io.Discard, file)
			return name, err
		})
		parts, _ := m.Content.([]any)
		taken := len(files)
		for _, part := range parts {
			fields, _ := part.(map[string]any)
			if _, isText := fields["text"].(string); isText {
				taken++
			}
		}
		if err == nil && taken != len(parts) {
			t.Errorf("%d of the parts of %s were taken, and the rest dropped in silence", taken, content)
		}
	})
}
