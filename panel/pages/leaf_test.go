package pages

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestASectionIsPagedByItselfAndLinksBackToItself(t *testing.T) {
	all := make([]int, 60)
	for i := range all {
		all[i] = i + 1
	}
	for query, want := range map[string]string{
		"":                   "1-25  ?grants=2#grants",
		"grants=x":           "1-25  ?grants=2#grants",
		"grants=2&secrets=3": "26-50 ?grants=1&secrets=3#grants ?grants=3&secrets=3#grants",
		"grants=9":           "51-60 ?grants=2#grants ",
	} {
		l := sectionOf(all, httptest.NewRequest(http.MethodGet, "/?"+query, nil), "grants")
		if got := fmt.Sprintf("%d-%d %s %s", l.Rows[0], l.Rows[len(l.Rows)-1], l.Back, l.Next); got != want {
			t.Errorf("%q shows %q, want %q", query, got, want)
		}
	}
}
