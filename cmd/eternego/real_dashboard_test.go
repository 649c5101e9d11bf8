//go:build real

package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/text/encoding/unicode"

	"eternego/home/life"
	"eternego/home/sqlite"
	"eternego/organs/documents/documentstest"
	model "eternego/organs/organstest"
	"eternego/persona/dashboards"
	"eternego/persona/dashboards/query"
	"eternego/persona/personatest"
)

// stall adds a plugin with sixty days of a market stall's sales.
func (v visitor) stall() {
	folder := v.root.Sub("plugins", "stall")
	db := sqlite.Open(folder.Path("sales.db"))
	personatest.Must(v.T, errors.Join(
		folder.Write("plugin.json", []byte(`{"id": "stall", "contract": "1.0", "data_sources": [{"id": "sales", "path": "sales.db"}]}`)),
		folder.Write("widgets.yaml", []byte(`
- id: days
  title: Takings by day
  description: Honey beside everything else.
  queryType: sql
  outputType: line
  sql: SELECT day, total(euros * (product = 'Honey')) AS Honey, total(euros * (product != 'Honey')) AS "The rest" FROM sales WHERE day BETWEEN '{{days_from}}' AND '{{days_to}}' AND {{market}} IN ('', market) GROUP BY day`)),
		folder.Write("sales.db", nil),
		db.Script(`CREATE TABLE sales (day TEXT, market TEXT, product TEXT, euros REAL);
			WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 599)
			INSERT INTO sales SELECT date('now', 'localtime', -(i / 10) || ' days'), iif(i % 2, 'Harbour', 'Old town'),
				json_array('Honey', 'Candles', 'Pears', 'Cider', ?) ->> (i % 5), (3 + i * i % 23) * (5 - i % 5) / 2.0 FROM n`, markup),
		db.Close(), v.Post(v.Context(), "/api/plugins/stall/accept", struct{}{}, nil)))
}

func (v visitor) selectValue(selector, value string) {
	v.Helper()
	v.see(selector, "")
	evaluate[bool](v.tab, `Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change", {bubbles: true}))`, selector, value)
}

func (v visitor) newPanel(kind, title string) {
	v.Helper()
	v.click("[data-open=add]")
	v.click("[data-new=" + kind + "]")
	v.fill("#editor [name=title]", title)
}

func (v visitor) saveDialog() {
	v.Helper()
	v.click("dialog[open] .primary")
	v.gone("dialog")
}

// dragBy moves the pointer from the middle of what selector finds by so many columns and rows.
func (v visitor) dragBy(selector string, columns, rows float64) {
	v.Helper()
	at := evaluate[[3]float64](v.tab, `(e => (e.scrollIntoView({block: "center"}), e = e.getBoundingClientRect(), [e.x + e.width / 2, e.y + e.height / 2, (grid.clientWidth + 12) / 12]))(document.querySelector(%q))`, selector)
	x, y := at[0]+columns*at[2], at[1]+rows*72
	v.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, at[0], at[1], chromedp.ButtonLeft), chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, x, y, chromedp.ButtonLeft))
}

// placed waits until the daemon has a panel at a spot, and checks that the browser draws it there.
func (v visitor) placed(panel int64, want dashboards.Spot) {
	v.Helper()
	var got dashboards.Spot
	for range 200 {
		var d dashboards.Dashboard
		personatest.Must(v.T, v.Get(v.Context(), "/api/dashboards/1", &d))
		p, err := d.Panel(panel)
		personatest.Must(v.T, err)
		drawn := evaluate[float64](v.tab, `(document.querySelector("#panel-%d").getBoundingClientRect().top - grid.getBoundingClientRect().top) / 72`, panel)
		if got = p.Spot; got == want && int(drawn+0.5) == want.Row {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	v.Fatalf("panel %d is at %v, not %v, or is drawn elsewhere", panel, got, want)
}

func TestRealBuildingAndFilteringADashboard(t *testing.T) {
	v := visitAda(t)
	v.stall()
	v.visit("chat")
	v.press("#everyone a[href='/dashboards']")
	v.see("[data-overview]", "Make an overview")
	v.inspect("dashboards-none")
	v.fill("#new-dashboard input", "The market stall\r")
	v.see("body[data-live] .nothing", "Nothing is here yet")

	v.press("[data-open=settings]")
	v.click("[data-add-filter]")
	v.fill(".parameter [name=label]", "Market")
	v.fill(".parameter [name=key]", "market")
	v.selectValue(".parameter [name=type]", "options")
	v.click("#settings .primary")
	v.see("#settings .error", "nothing to choose from")
	v.fill(".parameter [name=options]", "Harbour\rOld town")
	v.inspect("dashboard-settings")
	v.saveDialog()

	v.click("[data-open=add]")
	v.inspect("dashboard-add")
	v.click("[data-widget='plugin/stall/days']")
	v.see("#panel-1 .legend", "The rest")

	const where = " FROM sales WHERE day BETWEEN {days_from} AND {days_to} AND {market} IN ('', market)"
	v.newPanel("sql", "By product")
	v.selectValue("#editor [name=source]", "stall/sales")
	v.see("#tables", "euros")
	v.fill("#editor [name=sql]", "DELETE FROM sales")
	v.click("[data-try]")
	v.see("#editor .error", "can only be read")
	v.fill("#editor [name=sql]", "SELECT product, count(*) AS sales, sum(euros) AS euros"+where+" GROUP BY 1 ORDER BY 3 DESC")
	v.click("[data-try]")
	v.see("#trial", markup)
	v.inspect("dashboard-editor")
	v.click("#editor summary")
	v.fill("#editor [name=column]", "product")
	v.saveDialog()
	v.see("#panel-2 table", markup)

	v.newPanel("sql", "Sales of {product}")
	v.selectValue("#editor [name=source]", "stall/sales")
	v.selectValue("#editor [name=show]", "number")
	v.fill("#editor [name=sql]", "SELECT count(*)"+where+" AND {product} IN ('', product)")
	v.saveDialog()
	v.see("#panel-3 dd", "300")
	v.mind.Follow(func(h model.Heard) model.Answer {
		if strings.Contains(h.Last().Text, `"Pears"`) {
			return model.Say("**Pears** sell best before noon. Bring:\n\n- two more crates\n- paper bags")
		}
		return model.Say("Honey carries the stall. " + markup)
	})
	v.newPanel("prompt", "Her advice")
	v.fill("#editor [name=prompt]", "What should I bring of {product}?")
	v.fill("#editor [name=schedule]", "daily at 8:00")
	v.saveDialog()
	v.see("#panel-4 .prose", "<img src=x")

	v.press("[data-choose=market][value=Harbour]")
	v.see("#panel-3 dd", "150")
	v.selectValue("select[data-choose=days]", "7d")
	v.see("#panel-3 dd", "35")
	v.press("#panel-2 tr:nth-child(3) button")
	v.see("#panel-3", "Sales of Pears")
	v.see("#panel-3 dd", "7")
	v.see("#panel-4 .prose", "two more crates")
	if !evaluate[bool](v.tab, `document.activeElement.matches("#panel-2 [aria-pressed=true]")`) {
		t.Error("the row lost the focus")
	}

	v.placed(3, dashboards.Spot{Row: 5, W: 3, H: 2})
	v.dragBy("#panel-1 .grip", 6, 0)
	v.placed(2, dashboards.Spot{W: 6, H: 5})
	v.dragBy("#panel-4 .corner", 3, -1)
	v.placed(4, dashboards.Spot{Col: 3, Row: 5, W: 9, H: 3})
	v.dragBy("#panel-3 h2", 0, -5)
	v.placed(2, dashboards.Spot{Row: 2, W: 6, H: 5})
	v.reach("#panel-3 .grip")
	v.do(chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.ArrowDown, chromedp.KeyModifiers(kb.ModifierShift)), chromedp.KeyEvent(kb.ArrowRight))
	v.placed(3, dashboards.Spot{Col: 9, Row: 5, W: 3, H: 3})
	v.see("#placed", "Column 10, row 6")
	v.inspect("dashboard-built")

	personatest.Must(t, os.Remove(v.root.Path("plugins", "stall", "sales.db")))
	personatest.Must(t, v.Post(v.Context(), "/api/dashboards/1/refresh", dashboards.Wanted{Panel: 2}, nil))
	v.see("#panel-2 .error", "has no file")
	v.see("#panel-2 table", "Candles")
	v.click("#panel-2 summary")
	v.inspect("dashboard-failed")
	v.do(chromedp.EmulateViewport(390, 900))
	v.click("#panel-2 [data-step='1']")
	v.see("#grid > :first-child h2", "Takings by day")
	v.click("[data-unclick]")
	v.see("#panel-4 .prose", "Honey carries")
}

func TestRealOverviewAndPins(t *testing.T) {
	v := visitAda(t)
	for i, id := range []string{v.her.ID, v.create("Bea").ID} {
		h := v.root.Home(id)
		for day := range 24 {
			used := life.Usage{Day: time.Now().AddDate(0, 0, -day).Format(time.DateOnly), Organ: "thinking", Provider: "ollama", Model: []string{"large", "small", "tiny"}[(day%2)*(i+1)], Calls: 9 + day%7, Priced: 1}
			used.Input, used.Output, used.Cost = (4000+day*day*977%21000)/(i+1), 900, 0.04
			h.Life.Spend(used, 0)
		}
		_, err := h.Life.Usage("")
		personatest.Must(t, errors.Join(err, h.Close()))
	}
	v.do(chromedp.Navigate(v.panel + "/dashboards"))
	v.press("[data-overview]")
	v.see("#panel-5 table", "Bea")
	v.gone("[aria-busy=true]")
	v.inspect("dashboard-overview")
	evaluate[bool](v.tab, `!document.querySelector("#panel-12").scrollIntoView({block: "center"})`)
	v.inspect("dashboard-overview-foot")

	sunset := image.NewRGBA(image.Rect(0, 0, 300, 200))
	for i := range 300 * 200 {
		sunset.Set(i%300, i/300, color.RGBA{230, uint8(60 + i/400), 90, 255})
	}
	var picture bytes.Buffer
	workspace := v.root.Home(v.her.ID).Workspace
	personatest.Must(t, errors.Join(png.Encode(&picture, sunset), workspace.Write("sunset.png", picture.Bytes()),
		workspace.Write("plan.pdf", documentstest.PDF(documentstest.At(72, 720, "The plan for the garden")))))
	v.say(`call send {"path":"sunset.png"}`)
	v.say(`call send {"path":"plan.pdf"}`)
	v.mind.Follow(model.InOrder(model.Say("This year's harvest:\n\n| Bed | Picked | Sold |\n|-|-|-|\n| Beans | 12.5 | 9 |\n| Pears | 40 | 31 |\n| Leeks | 18 | 4 |")))
	v.say("How was the harvest?")
	v.visit("chat")
	for i, message := range []string{".message:has(table)", ".message:has(img)", ".message:has(.file)"} {
		v.click(message + " [data-pin]")
		if v.see(message+" .pinning", "A new dashboard"); i == 0 {
			v.inspect("dashboard-pinning")
		}
		v.click(fmt.Sprintf("%s .pinning button:nth-of-type(2)", message))
		v.see(message+" .pinning a", "Pinned on “Pinned”")
	}
	v.press(".pinning a")
	v.see("body[data-live] .panel table", "Leeks")
	v.click(".panel:has(table) summary")
	v.click(".panel:has(table) [data-edit]")
	v.selectValue("#editor [name=show]", "bar")
	v.saveDialog()
	v.see(".legend", "Sold")
	if !evaluate[bool](v.tab, `Promise.all([...document.images].map(i => i.decode())).then(all => all.length == 2)`) {
		t.Error("the picture and the PDF's page are not both drawn")
	}
	v.inspect("dashboard-pinned")
	v.click("[data-open=settings]")
	v.click("[data-delete]")
	v.see(".dashboards", "Overview")
	v.inspect("dashboards")
}

func TestRealImportAndCSV(t *testing.T) {
	v := visitAda(t)
	folder := t.TempDir()
	_, err := chromedp.Call(v.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder})
	personatest.Must(t, err)
	choose := func(text string) {
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		personatest.Must(t, os.WriteFile(filepath.Join(folder, "mine.json"), []byte(saved), 0o600))
		v.do(chromedp.SetUploadFiles(chromedp.CSS("#import-file"), []string{filepath.Join(folder, "mine.json")}))
	}
	v.do(chromedp.Navigate(v.panel + "/dashboards"))
	v.see("#import", "Import a file")
	choose(`{"title": "Figures" "panels": []}`)
	v.see("body", "ine.json")
	choose(`{"title": "Figures", "persona": "Zoë", "panels": [
		{"title": "Ids", "kind": "sql", "source": "usage", "sql": "SELECT 9007199254740993 AS id, '=Zoë' AS name, NULL AS note"},]}`)
	v.see("body", "Zoë is not here")
	v.see("body[data-live] #panel-1 table", "9007199254740993")
	v.click("#panel-1 summary")
	v.click("#panel-1 [data-csv]")
	var saved []byte
	for began := time.Now(); len(saved) == 0 && time.Since(began) < time.Minute; time.Sleep(50 * time.Millisecond) {
		saved, _ = os.ReadFile(filepath.Join(folder, "Ids.csv"))
	}
	if want := "\uFEFF\"id\",\"name\",\"note\"\r\n\"'9007199254740993\",\"'=Zoë\",\r\n"; string(saved) != want {
		t.Errorf("the download is %q", saved)
	}
	v.click("#panel-1 summary")
	v.click("#panel-1 [data-edit]")
	v.click("[data-try]")
	if shown := v.see("#trial", "=Zoë"); !strings.Contains(shown, "9007199254740993") {
		t.Errorf("the trial shows %s", shown)
	}
}

func TestRealSpreadsheetKeepsTextAsText(t *testing.T) {
	texts := []string{"=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "\t=1+1", "007", "1e5", "1,000", "1/2/2027", "50%", "$5", "12:30", "TRUE", "Mar 1", "a\",=1+1", "a\n=1+1", "a;=1+1", "Zoë"}
	figures := &query.Figures{Columns: []string{"=2+2", "n"}}
	for _, text := range texts {
		figures.Rows = append(figures.Rows, []any{text, -2.5})
	}
	var csv bytes.Buffer
	folder := t.TempDir()
	personatest.Must(t, errors.Join(dashboards.WriteCSV(&csv, figures, false), os.WriteFile(filepath.Join(folder, "t.csv"), csv.Bytes(), 0o600)))
	// It is told to detect special numbers and to evaluate formulas, as the most eager user would have it.
	convert := exec.Command("soffice", "--headless", "-env:UserInstallation=file://"+folder+"/profile", "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,0,true", "--convert-to", "fods", "t.csv")
	convert.Dir = folder
	said, err := convert.CombinedOutput()
	sheet, unread := os.ReadFile(filepath.Join(folder, "t.fods"))
	if err != nil || unread != nil {
		t.Fatal(err, unread, string(said))
	}
	count := func(what string) int { return strings.Count(string(sheet), what) }
	if count("table:formula") > 0 || count(`office:value-type="string"`) != len(texts)+2 || count(`office:value="-2.5"`) != len(texts) || count("Zoë") != 1 {
		_, body, _ := strings.Cut(string(sheet), "<office:body>")
		t.Errorf("the sheet is %s", body)
	}
}
