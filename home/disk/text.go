package disk

import (
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding ends an ExactReader at the first byte that is not UTF-8.
var ErrEncoding = encoding.ErrInvalidUTF8

// TextReader reads r as UTF-8, or as what its byte order mark says. Other bytes become U+FFFD.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, decoder(unicode.UTF8.NewDecoder()))
}

// ExactReader is TextReader for text that is to be kept, which must lose no letter.
func ExactReader(r io.Reader) io.Reader {
	return transform.NewReader(r, decoder(encoding.UTF8Validator))
}

// Text reads a file as a TextReader does, and ends its lines with "\n".
func Text(data []byte) string {
	text, _, _ := transform.Bytes(decoder(unicode.UTF8.NewDecoder()), data) // bad bytes are no error
	return lineEnds.Replace(string(text))
}

// ExactText is Text for what is to be kept or obeyed. A file in another encoding is a *Mistake.
func ExactText(file string, data []byte) (string, error) {
	decoded, _, err := transform.Bytes(decoder(encoding.UTF8Validator), data)
	text, _, nul := strings.Cut(lineEnds.Replace(string(decoded)), "\x00") // as in UTF-16 with no mark
	if err != nil || nul {
		return "", NotUTF8(file, lineAt(text, len(text)))
	}
	return text, nil
}

// NotUTF8 is the mistake of a file in another encoding, which first shows on that line.
func NotUTF8(file string, line int) *Mistake {
	return &Mistake{File: file, Line: line, Cause: "this is not UTF-8 text", Cure: "save it as UTF-8"}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decoder has two steps because the first checks nothing that follows UTF-8's own mark.
func decoder(utf8 transform.Transformer) transform.Transformer {
	return transform.Chain(unicode.BOMOverride(transform.Nop), utf8)
}
