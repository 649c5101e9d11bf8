package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/prose"
	"eternego/home/secrets"
)

const (
	maxQuery, maxQueryWords = 400, 50 // what Brave takes
	maxHits                 = 8
	maxSnippet              = 400 // characters
)

// addresses is where the services with one address are.
type addresses struct{ brave, tavily string }

func webSearch() *cycle.Tool {
	type args struct {
		Query string `json:"query"`
	}
	return cycle.NewTool("web_search", "Search the web.", cycle.Reads, func(ctx context.Context, s *cycle.Scope, a args) (string, error) {
		return searchWeb(ctx, s, addresses{"https://api.search.brave.com", "https://api.tavily.com"}, prose.Line(a.Query))
	}).If(func(config *home.Config) bool { return config.Search.Service() != home.NoSearch })
}

// hit is one result, in the fields of any of the services.
type hit struct {
	Title, URL, Content, Description string
	PublishedDate                    string
	Published                        string `json:"published_date"`
	PageAge                          string `json:"page_age"`
}

// found is the answer of any of the services.
type found struct {
	Results      []hit
	Web          struct{ Results []hit }
	Unresponsive [][]any `json:"unresponsive_engines"`
}

// searchWeb asks nothing even beside outside text, since the query reaches only the service that her person chose.
func searchWeb(ctx context.Context, s *cycle.Scope, at addresses, query string) (string, error) {
	if query == "" || utf8.RuneCountInString(query) > maxQuery || len(strings.Fields(query)) > maxQueryWords {
		return "", fmt.Errorf("a query is 1 to %d words and at most %d characters", maxQueryWords, maxQuery)
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	settings := s.Config.Search
	key, err := s.Home.Secrets.Resolve(secrets.Ref(settings.Key()))
	if err != nil && (settings.Service() != home.Tavily || !errors.Is(err, secrets.ErrMissing)) {
		return "", err
	}
	request, err := searchRequest(ctx, settings, at, key, query)
	if err != nil {
		return "", err
	}
	response, err := s.Gate.Service(request)
	if err != nil {
		return "", fmt.Errorf("%s cannot be reached: %w", settings.Service(), err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		return "", searchRefusal(settings, key != "", response, body)
	}
	var answer found
	if json.Unmarshal(body, &answer) != nil || answer.Results == nil && settings.Service() != home.Brave { // Brave leaves an empty list out
		return "", fmt.Errorf("what answers at %s gave no search results; your person can check her search settings", request.URL.Host)
	}
	if len(answer.Results) == 0 && len(answer.Unresponsive) > 0 {
		return "", fmt.Errorf("nothing was found, and some of the SearXNG's engines failed: %v", answer.Unresponsive)
	}
	for i, each := range answer.Web.Results { // it writes HTML
		answer.Web.Results[i].Title, answer.Web.Results[i].Description = html.UnescapeString(each.Title), html.UnescapeString(each.Description)
	}
	return listHits(append(answer.Results, answer.Web.Results...)), nil
}

func searchRequest(ctx context.Context, settings home.Search, at addresses, key, query string) (*http.Request, error) {
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {userAgent}}
	method, address, body := http.MethodGet, "", []byte(nil)
	switch settings.Service() {
	case home.Brave:
		header.Set("X-Subscription-Token", key)
		address = at.brave + "/res/v1/web/search?" + url.Values{"q": {query}, "count": {strconv.Itoa(maxHits)}, "text_decorations": {"false"}}.Encode()
	case home.Tavily:
		if header.Set("Content-Type", "application/json"); key == "" {
			header.Set("X-Tavily-Access-Mode", "keyless")
		} else {
			header.Set("Authorization", "Bearer "+key)
		}
		method, address = http.MethodPost, at.tavily+"/search"
		body, _ = json.Marshal(map[string]any{"query": query, "max_results": maxHits}) // a string and a number encode
	default:
		if settings.URL == "" {
			return nil, errors.New("your SearXNG has no address; your person gives it with `eternego config set search.url URL`")
		}
		base, _, _ := strings.Cut(settings.URL, "?")
		address = strings.TrimSuffix(strings.TrimRight(base, "/"), "/search") + "/search?" + url.Values{"q": {query}, "format": {"json"}}.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err == nil {
		request.Header = header
	}
	return request, err
}

// searchRefusal gives the cure, and none of the service's own words: those can be offers aimed at an agent.
func searchRefusal(settings home.Search, keyed bool, response *http.Response, body []byte) error {
	service, status := settings.Service(), response.StatusCode
	setKey := "`eternego secret set " + settings.Key() + "`"
	cure := "try again later"
	switch {
	case service == home.SearXNG && status == http.StatusForbidden:
		cure = "your person must add json to search.formats in its settings.yml"
	case service == home.SearXNG && status == http.StatusTooManyRequests:
		cure = "your person must let this machine past its limiter"
	case service == home.SearXNG && status < http.StatusInternalServerError:
		cure = "your person can check search.url"
	case status >= http.StatusInternalServerError:
	case !keyed:
		cure = "searching without a key is limited, so try later, or your person can give a free key from tavily.com with " + setKey
	case status == http.StatusUnauthorized || status == http.StatusForbidden || bytes.Contains(body, []byte("SUBSCRIPTION_TOKEN_INVALID")):
		cure = "it does not take the key, so your person must give another with " + setKey
	case status == http.StatusPaymentRequired || status == 432 || status == 433: // Tavily's own numbers
		cure = "the key's plan is used up"
	case status != http.StatusTooManyRequests:
		cure = "try other words"
	}
	return fmt.Errorf("%s refused the search (HTTP %d); %s", service, status, cure)
}

func listHits(hits []hit) string {
	var listed []string
	for _, each := range hits {
		address, err := url.Parse(each.URL)
		if err != nil || len(listed) == maxHits || !strings.HasPrefix(address.Scheme, "http") || address.Host == "" || len(each.URL) > maxURL {
			continue
		}
		date := cmp.Or(each.PublishedDate, each.Published, each.PageAge)
		if _, err := time.Parse(time.DateOnly, date[:min(len(date), len(time.DateOnly))]); err == nil {
			date = " (" + date[:len(time.DateOnly)] + ")"
		} else {
			date = ""
		}
		entry := fmt.Sprintf("%d. %.200s%s\n%s\n%.*s", len(listed)+1, prose.Line(each.Title), date, each.URL, maxSnippet, prose.Line(each.Content+each.Description))
		listed = append(listed, strings.TrimSpace(entry))
	}
	return cmp.Or(strings.Join(listed, "\n\n"), "nothing found; try other words")
}
