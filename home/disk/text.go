package disk

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TextReader reads r as UTF-8, or as what its byte order mark says.
func TextReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Text reads a file as an editor saved it, and ends its lines with "\n".
func Text(data []byte) string {
	text, _, _ := transform.Bytes(decoder(), data) // bad bytes become U+FFFD, never an error
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }
