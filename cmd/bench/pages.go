package main

import (
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	navigation = regexp.MustCompile(`(?s)<nav\b.*?</nav>`)
	link       = regexp.MustCompile(`href="(/[^"#?]*)"`)
)

func (r *rig) page(path string) (string, error) {
	body, err := r.Open(r.ctx, http.MethodGet, path, nil)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	page, err := io.ReadAll(body)
	if strings.Contains(string(page), `class="notice bad"`) {
		err = fmt.Errorf("%s shows a fault, and not itself", path)
	}
	return string(page), errors.Join(err, body.Close())
}

// crawl returns the pages that the panel's navigation leads to from her chat, but for those of other personas.
func (r *rig) crawl(id string) ([]string, error) {
	paths := []string{"/persona/" + id + "/chat"}
	for i := 0; i < len(paths); i++ {
		page, err := r.page(paths[i])
		if err != nil {
			return nil, err
		}
		for _, found := range link.FindAllStringSubmatch(strings.Join(navigation.FindAllString(page, -1), ""), -1) {
			path := html.UnescapeString(found[1])
			others := path == "/" || strings.HasPrefix(path, "/persona/") && !strings.Contains(path, id)
			if !others && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// pages are those that crawl finds.
func (r *rig) pages(id string) ([]probe, error) {
	paths, err := r.crawl(id)
	probes := r.fetching(paths...)
	for i := range probes {
		probes[i].name = strings.TrimPrefix(probes[i].name, "/persona/"+id+"/")
	}
	return probes, err
}
