package extract

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eternego/home/hometest"
	made "eternego/organs/documents/documentstest"
)

var compiled string // PDFium is compiled once for all tests

func TestMain(m *testing.M) {
	compiled, _ = os.MkdirTemp("", "pdfium")
	defer os.RemoveAll(compiled) //nolint:errcheck // it is in the temporary folder
	m.Run()
}

func saved(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func read(data []byte, table bool) (*Document, error) {
	return Read(File{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Table: table, Compiled: compiled})
}

// text returns a document's parts, each after "== " and its name.
func text(t *testing.T, data []byte, table bool) string {
	t.Helper()
	d, err := read(data, table)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, part := range d.Parts {
		if part.Scan {
			part.Name += "(scan)"
		}
		all = append(all, strings.TrimSpace("== "+part.Name), part.Text)
	}
	return strings.Join(all, "\n")
}

var holds = hometest.Holds

const (
	savedTable = `| Quay | Boat | Summer | Winter |
| North | Dinghy | | 15 |
| North (as above) | Yacht | 80 | 45 |
| South | Any trawler that lands its catch at the market | 120 | 60 |
| Slipway | ← | 9 | 7 |`
	savedReport = `== Moorings
[header: Port office, internal]
[footer: Printed on the quay]
# Moorings
The harbour has forty berths. [footnote: Counted at low tide.] The café is open. [comment by Clerk: Closed on Mondays.] It can take 10^3 crates.
1. Pay on arrival.
2. Keep the quay clear.
  2.a) No nets.
  2.b) No engines.
- Water is free.
` + savedTable + "\n== History\n# History\nThe first wall"
	savedSales = `== Sales
row 1 | Fish sold | ← | ← |
row 2 | Quay | Day | Share | Takings |
row 3 | North | 01/02/2024 (2024-02-01) | 12.5% | €1,234.50 |
row 4 | North (as above) | 28/03/2024 | | €100.00 |
row 8 | Total [comment: Before tax.] | | | €1,334.50 |
== Crates
row 1 | 7 | 7 | 7 |
row 2 | 7 | 7 | 7 |`
	savedTalk = `== Plans
# Plans
- Dredge the channel
- Mend the crane
[speaker notes: The crane is older than the office.]
== Costs
# Costs
| Work | Cost |
| Crane | 4200 |

[comment by Clerk: Ask for a second offer.]`
)

func TestFilesSavedByLibreOffice(t *testing.T) {
	for name, wanted := range map[string][]string{
		"report.docx": {savedReport}, "report.odt": {savedReport},
		"sales.xlsx": {savedSales}, "sales.ods": {savedSales},
		"talk.pptx": {savedTalk}, "talk.odp": {savedTalk},
		"report.epub": {savedTable, "Counted at low tide.\n==\nHistory"},
		"scan.pdf":    {"== (scan)"},
		"report.pdf": {
			"berths.^1 The café", "10^3", "Counted at low tide.", "Closed on Mondays.]",
			"| North | Dinghy | | 15 |\n| | Yacht | 80 | 45 |\n| South | Any trawler that lands its catch at the market | 120 | 60 |",
			"stones that the\nfarmers had", "used to land.\nThe lighthouse came",
		},
	} {
		t.Run(name, func(t *testing.T) { holds(t, text(t, saved(t, name), false), wanted...) })
	}
}

func TestPagesAreReadInOrderHoweverTheyWereDrawn(t *testing.T) {
	left := []string{"The first wall was built of stones that", "the farmers had cleared out of their", "fields, and it stood for two winters", "before a storm carried half of it away", "in the course of a single long night."}
	right := []string{"The lighthouse came much later, when", "the herring boats began to return after", "dark and two of them were lost on the", "same rock within a month of each other", "and nobody could say why it happened."}
	across := made.At(60, 800, "A title that runs right across both of the columns below it, from side to side")
	for i := range left {
		across += made.At(60, 760-12*i, left[i]) + made.At(300, 760-12*i, right[i])
	}
	labelsFirst := made.At(60, 700, "Net") + made.At(60, 680, "Tax") + made.At(60, 660, "Due") + made.At(300, 700, "100") + made.At(300, 680, "19") + made.At(300, 660, "119")
	sideways := "q 0 1 -1 0 595 0 cm\n" + made.At(60, 500, "Boat") + made.At(200, 500, "Fee") + made.At(60, 480, "Yacht") + made.At(200, 480, "80") + "Q\x00/Rotate 90"
	broken := made.At(60, 700, "They went to the light-") + made.At(60, 688, "house at dusk.")
	form := made.At(60, 700, "Name:") + "\x00/Annots [<< /Subtype /Widget /FT /Tx /T (boat) /V (Petrel) /Rect [100 690 200 710] >>]"
	holds(t, text(t, made.PDF(across, labelsFirst, sideways, broken, form, "", made.Scan+made.At(60, 20, "Stamped")), false),
		strings.Join(append(left, right...), "\n"),
		"| Net | 100 |\n| Tax | 19 |\n| Due | 119 |",
		"| Boat | Fee |\n| Yacht | 80 |",
		"the lighthouse at dusk.",
		"Name:\n[field boat: Petrel]\n==\n\n== (scan)\nStamped")
}

func sheet(cells string, more ...string) []byte {
	return made.Office(`<workbook><sheets><sheet name="S" state="hidden" r:id="s.xml"/></sheets></workbook>`, made.Links("worksheet", "s.xml"),
		append(more, "s.xml", "<worksheet><sheetData>"+cells+"</sheetData></worksheet>")...)
}

func ods(rows string) []byte {
	return made.Zip("content.xml", `<d><body><spreadsheet><table name="S">`+rows+`</table></spreadsheet></body></d>`)
}

func docx(body, links string, more ...string) []byte {
	return made.Office("<document><body>"+body+"</body></document>", links, more...)
}

func epub(more ...string) []byte {
	return made.Zip(append(more, "META-INF/container.xml", `<c><rootfile full-path="b/book.opf"/></c>`,
		"b/book.opf", `<p><manifest><item id="a" href="a.html"/><item id="z" href="z%20z.html"/></manifest><spine><itemref idref="z"/><itemref idref="a"/></spine></p>`,
		"b/a.html", "<html><head><title/></head><body><h1>End</h1></body></html>", "b/z z.html", "<h1>Start</h1>")...)
}

func TestWhatOtherProgramsWrite(t *testing.T) {
	slide := func(title string) string {
		return `<sld><cSld><spTree><sp><txBody><p><r><t>` + title + `</t></r></p></txBody></sp></spTree></cSld></sld>`
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"slides go by the presentation's list": {made.Office(`<presentation><sldIdLst><sldId id="1" r:id="2.xml"/><sldId id="2" r:id="1.xml"/></sldIdLst></presentation>`,
			made.Links("slide", "1.xml", "slide", "2.xml"), "1.xml", slide("moved last"), "2.xml", slide("moved first")), "==\nmoved first\n==\nmoved last"},
		"chapters go by the spine": {epub("META-INF/encryption.xml", `<e><CipherReference URI="b/font.otf"/></e>`), "== Start\n# Start\n== End\n# End"},
		"cells of every kind": {sheet(`<row r="3" hidden="1"><c t="inlineStr"><is><r><t>a_x000D_</t></r><r><t>|b</t></r><rPh><t>x</t></rPh></is></c><c t="b"><v>1</v></c>` +
			`<c t="e"><v>#DIV/0!</v></c><c><f>A1+1</f><v/></c><c><v>0.30000000000000004</v></c><c r="XFD3"><v>1</v></c></row>`),
			"== S (hidden)\nrow 3 (hidden) | a \\|b | TRUE | #DIV/0! | =A1+1 (never calculated) | 0.3 | column XFD: 1 |"},
		"a million empty rows": {ods(`<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row><table-row><table-cell><p>x</p></table-cell></table-row>`),
			"== S\nrow 1048001 | x |"},
		"moved, hidden and doubled text": {docx(`<p><moveFrom><r><t>old</t></r></moveFrom><r><rPr><vanish/></rPr><t>secret</t></r><r><instrText>PAGE</instrText><t>new</t></r>`+
			`<AlternateContent><Choice><txbxContent><p><r><t>once</t></r></p></txbxContent></Choice><Fallback><t>once</t></Fallback></AlternateContent></p>`+
			`<tbl><tr><trPr><del/></trPr><tc><p><r><t>gone</t></r></p></tc></tr></tbl>`, made.Links()), "==\nnew [box: once]"},
		"a chart, and a note that cites itself": {docx(`<p><chart r:id="c.xml"/><footnoteReference id="1"/></p>`, made.Links("chart", "c.xml", "footnotes", "f.xml"),
			"c.xml", `<s><chart><ser><tx><v>Cod</v></tx><cat><pt idx="0"><v>May</v></pt></cat><val><pt idx="0"><v>4</v></pt></val></ser></chart></s>`,
			"f.xml", `<f><footnote id="1"><p><t>again</t><footnoteReference id="1"/></p></footnote></f>`), "==\n [chart: Cod: May 4] [footnote: again]"},
		"a web page": {[]byte("<!DOCTYPE html><meta charset=windows-1251><script>x</script><h2>\xcf\xee\xf0\xf2</h2><p hidden>no<ol start=3><li>a<ul><li>b</ul><li>c<del>d</del></ol>" +
			"<table><tr><th rowspan=2>N<td>1<tr><td>2</table><a href=https://example.org/x>more</a>"),
			"== Порт\n## Порт\n3. a\n  - b\n4. c\n| N | 1 |\n| N (as above) | 2 |\n\nmore (https://example.org/x)"},
		"a table by its bytes":  {[]byte("a\tb\n1\t2\n3\t4\n"), "==\nrow 1 | a | b |\nrow 2 | 1 | 2 |\nrow 3 | 3 | 4 |"},
		"prose with commas":     {[]byte("Well, yes\nOh, no\nSo, then"), "==\nWell, yes\nOh, no\nSo, then"},
		"Markdown with a tag":   {[]byte("<p align=center>x</p>\n\n# Title\nText"), "==\n<p align=center>x</p>\n\n# Title\nText"},
		"text about PDF":        {[]byte("They start with %PDF-1.4"), "==\nThey start with %PDF-1.4"},
		"a stray NUL":           {[]byte("as a fixed-width export\x00 leaves it"), "==\nas a fixed-width export leaves it"},
		"UTF-16 with CRLF":      {[]byte("\xff\xfe\xe9\x00\r\x00\n\x00b\x00"), "==\né\nb"},
		"text from old Windows": {[]byte("caf\xe9 \x80"), "==\ncafé €"},
	} {
		if got := text(t, c.data, false); got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffa;b\r\n1,5;2,5\r\n":      "row 1 | a | b |\nrow 2 | 1,5 | 2,5 |",
		"sep=;\na;b\n":                  "row 1 | a | b |",
		"Title\n\na,b\n\"x\ny\",\n,2\n": "row 1 | Title |\nrow 3 | a | b |\nrow 4 | x y |\nrow 5 | | 2 |",
		"a,b\n5\" nail,2\nx,3\n":        "row 1 | a | b |\nrow 2 | 5\" nail | 2 |\nrow 3 | x | 3 |",
		"a,b\n1,2\n\"open,2\nx,3":       "a,b\n1,2\n\"open,2\nx,3",
	} {
		if got := text(t, []byte(saved), true); got != "==\n"+want {
			t.Errorf("%q is read as\n%s", saved, got)
		}
	}
}

func TestNumbersAsTheirCellsShowThem(t *testing.T) {
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"General", 1234567.25, "1234567.25"}, {"General", -2, "-2"}, {"@", 12, "12"}, {"0.00", 1.005, "1.01"}, {"0", 2.5, "3"}, {"0%", 0.07, "7%"},
		{"#,##0", -1234567, "-1,234,567"}, {"#,##0.0#", 0.5, "0.5"}, {"00000", 501, "00501"}, {"000-0000", 5551234, "555-1234"},
		{`#,##0.00\ [$€-407]`, 1234.5, "1,234.50 €"}, {`0.0,,"M"`, 2500000, "2.5M"}, {"0.00E+00", 12345, "1.23E+04"}, {"# ?/?", 1.5, "1.5"},
		{`_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"??_)`, -5, "$(5)"}, {`0;0;"none"`, 0, "none"}, {"0;[Red]0", -5, "-5"},
		{`[>=1000]0,"k";0`, 12000, "12k"}, {`[>=1000]0,"k";0`, 12, "12"}, {`0 "days"`, 3, "3 days"},
		{"yyyy-mm-dd", 45323, "2024-02-01"}, {"yyyy-mm-dd", 1, "1900-01-01"}, {"m/d/yy", 45323, "2/1/24 (2024-02-01)"},
		{"[$-F800]dddd, mmmm dd, yyyy", 45323, "Thursday, February 01, 2024"}, {"h:mm AM/PM", 0.5625, "1:30 PM"},
		{"[h]:mm:ss", 1.5, "36:00:00"}, {"mm:ss.0", 61.5 / 86400, "01:01.5"}, {"DD.MM.YYYY HH:MM", 45379.25, "28.03.2024 06:00"},
	} {
		if got := parseFormat(c.code).show(c.value, false); got != c.want {
			t.Errorf("%v in %s is %q, want %q", c.value, c.code, got, c.want)
		}
	}
	if got := parseFormat("yyyy-mm-dd").show(1, true); got != "1904-01-02" {
		t.Errorf("day 1 from 1904 is %s", got)
	}
}

// declaring returns a zip whose one entry says so of itself.
func declaring(header zip.FileHeader) []byte {
	var out bytes.Buffer
	packer := zip.NewWriter(&out)
	header.Name = "content.xml"
	_, _ = packer.CreateRaw(&header)
	_ = packer.Close()
	return out.Bytes()
}

func TestARefusalNamesTheCauseAndTheCure(t *testing.T) {
	report := saved(t, "report.docx")
	compound := func(stream string) []byte {
		return []byte(compoundStart + strings.Join(strings.Split(stream, ""), "\x00") + "\x00\x00\x00")
	}
	for name, c := range map[string]struct {
		data  []byte
		cause string
	}{
		"doc":            {saved(t, "report.doc"), "old Word file"},
		"xls":            {saved(t, "sales.xls"), "old Excel file"},
		"ppt":            {compound("PowerPoint Document"), "old PowerPoint file"},
		"locked docx":    {compound("EncryptedPackage"), "is encrypted"},
		"locked pdf":     {saved(t, "locked.pdf"), "is encrypted"},
		"locked odt":     {made.Zip("mimetype", "", "META-INF/manifest.xml", "<m><f><encryption-data/></f></m>"), "is encrypted"},
		"locked zip":     {declaring(zip.FileHeader{Flags: 1}), "is encrypted"},
		"locked epub":    {epub("META-INF/encryption.xml", `<e><CipherReference URI="b/a.html"/></e>`), "DRM"},
		"half a docx":    {report[:len(report)/2], "is damaged"},
		"half a pdf":     {saved(t, "report.pdf")[:3000], "is damaged"},
		"half its XML":   {made.Zip("content.xml", "<d><body>"), "is damaged"},
		"a zip bomb":     {declaring(zip.FileHeader{UncompressedSize64: 1 << 40}), "expands to more than"},
		"a cell bomb":    {ods(`<table-row number-rows-repeated="1000000"><table-cell number-columns-repeated="16384"><p>` + strings.Repeat("x", 999) + `</p></table-cell></table-row>`), "more than 64 MiB"},
		"an entity bomb": {made.Zip("content.xml", `<!DOCTYPE d [<!ENTITY a "aaaa">]><d>&a;</d>`), "is damaged"},
		"deep XML":       {docx(strings.Repeat("<p>", 100_000), made.Links()), "nested deeper"},
		"deep HTML":      {[]byte("<html>" + strings.Repeat("<div>", 100_000)), "nested deeper"},
		"another zip":    {made.Zip("a.txt", "a"), "zip of files"},
		"rtf":            {[]byte(`{\rtf1 a}`), "is RTF"},
		"a picture":      {[]byte("\x89PNG\r\n\x1a\n\x00\x00"), "use look"},
		"a program":      {[]byte("\x7fELF\x00\x00"), "no document"},
		"nothing":        {nil, "is empty"},
	} {
		_, err := read(c.data, false)
		if _, ok := errors.AsType[Refusal](err); !ok || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), "; ") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDamagedMachineCodeIsCompiledAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles PDFium twice")
	}
	page := made.PDF(made.At(60, 700, "Afloat"))
	text(t, page, false)
	kept, _ := filepath.Glob(filepath.Join(compiled, "*", "*"))
	if len(kept) == 0 {
		t.Fatal("no machine code was kept")
	}
	for _, name := range kept {
		if err := os.Truncate(name, 1000); err != nil {
			t.Fatal(err)
		}
	}
	holds(t, text(t, page, false), "Afloat")
}
