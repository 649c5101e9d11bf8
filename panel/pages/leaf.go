package pages

import (
	"net/http"
	"net/url"
	"strconv"
)

const leafRows, sectionRows = 30, 25

// leaf is one page of a long list, with the addresses of its neighbours. The template "leaf" links to them.
type leaf[T any] struct {
	Rows       []T
	Back, Next string
}

// leafNumber returns the page, from 1, that a request asks for under key.
func leafNumber(r *http.Request, key string) int {
	number, _ := strconv.Atoi(r.URL.Query().Get(key)) // anything else is the first
	return min(max(1, number), 1_000_000)
}

// leafOf returns that page of all, or the last if there are fewer, with each row as show makes it.
func leafOf[S, T any](r *http.Request, key string, size int, all []S, show func(S) T) leaf[T] {
	number := min(leafNumber(r, key), max(1, (len(all)+size-1)/size))
	return leafAt(r, key, number, size, all[(number-1)*size:], show)
}

// sectionOf is leafOf for one of several lists on a page. Its links lead back to the element whose id is key.
func sectionOf[T any](all []T, r *http.Request, key string) leaf[T] {
	l := leafOf(r, key, sectionRows, all, itself)
	for _, link := range []*string{&l.Back, &l.Next} {
		if *link != "" {
			*link += "#" + key
		}
	}
	return l
}

// fetchLeaf is leafOf for a list too long to fetch whole. It asks for one more row, to know whether a page follows.
func fetchLeaf[S, T any](r *http.Request, fetch func(offset, limit int) ([]S, error), show func(S) T) (leaf[T], error) {
	number := leafNumber(r, "page")
	rest, err := fetch((number-1)*leafRows, leafRows+1)
	return leafAt(r, "page", number, leafRows, rest, show), err
}

// leafAt makes the page of that number from the rows that begin with it.
func leafAt[S, T any](r *http.Request, key string, number, size int, rest []S, show func(S) T) (l leaf[T]) {
	if number > 1 {
		l.Back = withQuery(r.URL.Query(), key, number-1)
	}
	if len(rest) > size {
		rest, l.Next = rest[:size], withQuery(r.URL.Query(), key, number+1)
	}
	for _, each := range rest {
		l.Rows = append(l.Rows, show(each))
	}
	return l
}

func itself[T any](each T) T { return each }

// stretch is where a page lies in a folder, which is paged by the API's own offset and tells its total.
type stretch struct {
	From, To, Total int
	Back, On        string // links, if there is more that way
}

// pageOf has list fetch the stretch that the query asks for, or the last one if deleting has emptied that.
func pageOf(query url.Values, limit int, list func(offset int) (total int, err error)) (stretch, error) {
	offset := int(number(query, "offset"))
	total, err := list(offset)
	if offset > 0 && offset >= total && err == nil {
		offset = max(total-1, 0) / limit * limit
		total, err = list(offset)
	}
	s := stretch{From: offset + 1, To: min(offset+limit, total), Total: total}
	if offset > 0 {
		s.Back = withQuery(query, "offset", max(offset-limit, 0))
	}
	if s.To < total {
		s.On = withQuery(query, "offset", s.To)
	}
	return s, err
}

// withQuery sets a number in query, and returns a link to the same page with that.
func withQuery(query url.Values, key string, value int) string {
	query.Set(key, strconv.Itoa(value))
	return "?" + query.Encode()
}
