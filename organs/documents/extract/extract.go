// Package extract turns a file into labelled parts of text. It parses what
// strangers wrote, so only the child process of package documents calls Read and Render.
package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"eternego/home/prose"
)

// The limits of one document.
const (
	MaxText     = 64 << 20  // bytes of text
	maxExpanded = 512 << 20 // bytes that are unpacked from a zip
	maxDepth    = 256       // of elements within elements
	maxParts    = 20_000
)

// What the parts of a document are.
const (
	Page    = "page"
	Slide   = "slide"
	Sheet   = "sheet" // each line of its text starts with "row N"
	Chapter = "chapter"
	Section = "section"
	Lines   = "line" // plain text, in one part
)

// Document is the text of a file, in the order in which a person reads it.
type Document struct {
	Kind  string // such as "a PDF"
	Unit  string
	Title string
	Note  string // what a reader should know about how it was read
	Parts []Part
}

// Part is one page, slide, sheet, chapter or section.
type Part struct {
	Name string // its title, or the number printed on a page
	Head string // the row that names a sheet's columns
	Text string
	Scan bool // it is a picture that nobody has read yet
}

// File is what is read.
type File struct {
	*io.SectionReader
	Table    bool   // its name says that it is CSV or TSV
	Compiled string // the folder that keeps PDFium's machine code
}

// Refusal says why a file cannot be read and what to do, in words that follow the file's name.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals that several formats share.
const (
	ErrEncrypted Refusal = "is encrypted; open it with its password and save a copy without one"
	ErrTooLong   Refusal = "holds more than 64 MiB of text or 20,000 parts; split it, or save only the part that matters"
	errNested    Refusal = "is nested deeper than any real document; open it and save it again, or print it to a PDF"
)

func damaged(cause any) Refusal {
	return Refusal(fmt.Sprintf("is damaged or incomplete (%.120s); get it again, or open it and save a new copy", fmt.Sprint(cause)))
}

// check ends the reading if err is not nil. Parsers give up by panicking with a Refusal, which refused turns into an error.
func check(err error) {
	if err != nil {
		panic(damaged(err))
	}
}

func refused(err *error) {
	switch cause := recover().(type) {
	case nil:
	case Refusal:
		*err = cause
	default:
		panic(cause)
	}
}

// reading is one pass over a file.
type reading struct {
	Document
	size int
}

// spend counts text as it is made, so that a small file which repeats itself is refused before it fills memory.
func (r *reading) spend(bytes int) {
	if r.size += bytes; r.size > MaxText {
		panic(ErrTooLong)
	}
}

func (r *reading) add(part Part) {
	if len(r.Parts) == maxParts {
		panic(ErrTooLong)
	}
	part.Name, part.Text = short(part.Name), strings.Trim(part.Text, "\n")
	r.Parts = append(r.Parts, part)
}

const (
	zipStart      = "PK\x03\x04"
	compoundStart = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

// Sniffed is how many of a file's first bytes tell what it is.
const Sniffed = 4096

func begins(start []byte, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) })
}

// isPDF allows for the few bytes that some servers put first, but not for text that only speaks of PDFs.
func isPDF(start []byte) bool {
	before, _, found := bytes.Cut(start[:min(len(start), 1024)], []byte("%PDF-"))
	return found && (len(bytes.Trim(before, "\xef\xbb\xbf\x00 \t")) == 0 || bytes.HasSuffix(before, []byte("\n")) && bytes.Contains(start, []byte(" 0 obj")))
}

// Packed reports whether a file that starts so is a PDF, an office file or an e-book. It parses nothing.
func Packed(start []byte) bool {
	inside := []string{"mimetype", "[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/", "ppt/"}
	return isPDF(start) || begins(start, compoundStart) ||
		begins(start, zipStart) && slices.ContainsFunc(inside, func(name string) bool { return bytes.Contains(start, []byte(name)) })
}

// Read tells what a file is by its bytes, and reads it. Its error is a Refusal.
func Read(file File) (_ *Document, err error) {
	defer refused(&err)
	start := make([]byte, Sniffed)
	n, err := file.ReadAt(start, 0)
	if !errors.Is(err, io.EOF) {
		check(err)
	}
	r := new(reading)
	switch start = start[:n]; {
	case n == 0:
		panic(Refusal("is empty; get it again"))
	case begins(start, zipStart):
		r.zipped(openArchive(file))
	case begins(start, compoundStart):
		panic(compound(file))
	case isPDF(start):
		r.pdf(file)
	case begins(start, `{\rtf`):
		panic(Refusal("is RTF, which cannot be read; open it and save it as .docx or PDF"))
	default:
		r.plain(file, start)
	}
	r.Title = short(r.Title)
	return &r.Document, nil
}

func (r *reading) zipped(a *archive) {
	switch {
	case a.has("META-INF/container.xml"):
		r.epub(a)
	case a.has("META-INF/manifest.xml") && a.has("mimetype") || a.has("content.xml"):
		r.openDocument(a)
	case a.has("_rels/.rels"):
		r.office(a)
	default:
		panic(Refusal("is a zip of files and no document; unpack it, or export it as a PDF from the program that made it"))
	}
}

// compound names what is in the container of Office before 2007, in which later ones keep an encrypted file.
func compound(file File) Refusal {
	data, err := io.ReadAll(file)
	check(err)
	holds := func(stream string) bool { // names are UTF-16
		return bytes.Contains(data, []byte(strings.Join(strings.Split(stream+"\x00", ""), "\x00")))
	}
	switch {
	case holds("EncryptedPackage"):
		return ErrEncrypted
	case holds("PowerPoint Document"):
		return "is an old PowerPoint file (.ppt); open it and save it as .pptx or PDF"
	case holds("WordDocument"):
		return "is an old Word file (.doc); open it and save it as .docx or PDF"
	case holds("Workbook") || holds("Book"):
		return "is an old Excel file (.xls); open it and save it as .xlsx or CSV"
	}
	return "is in an old Microsoft format; open it and save it as a PDF"
}

func short(name string) string { return fmt.Sprintf("%.80s", prose.Line(name)) }

// aside returns a note as it stands within the text that it belongs to.
func aside(kind, text string) string {
	if text = prose.Line(text); text == "" {
		return ""
	}
	return " [" + kind + ": " + text + "]"
}

func comment(author, text string) string {
	if author = short(author); author != "" {
		return aside("comment by "+author, text)
	}
	return aside("comment", text)
}

func picture(description string) string {
	if prose.Line(description) == "" {
		return " [picture] "
	}
	return aside("picture", description) + " "
}

// linked shows where a link leads, unless its text does.
func linked(text, address string) string {
	if strings.TrimSpace(text) == "" || !strings.HasPrefix(address, "http") || strings.Contains(address, strings.TrimSpace(text)) || len(address) > 300 {
		return text
	}
	return text + " (" + address + ")"
}
