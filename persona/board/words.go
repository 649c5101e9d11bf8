package board

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"eternego/home/prose"
)

// Limits, in characters or in things.
const (
	maxName         = 100
	maxTitle        = 500
	maxReason       = 1_000
	maxText         = 100_000
	maxLabels       = 20
	maxLanes        = 50
	maxMembers      = 100
	maxDependencies = 1_000
)

// line checks a text that must be there and is one line, such as "a todo's title".
func line(what, text string, most int) (string, error) {
	text, err := bounded(what, text, most)
	if text = prose.Plain(text); err == nil && text == "" {
		err = refuse(ErrInvalid, "%s is empty; give one", what)
	}
	return text, err
}

func bounded(what, text string, most int) (string, error) {
	if text = strings.TrimSpace(text); utf8.RuneCountInString(text) > most {
		return "", refuse(ErrInvalid, "%s is longer than %d characters; shorten it", what, most)
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}

// day checks a due date. Of a moment it keeps the day.
func day(text string) (string, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Format(time.DateOnly), nil
		}
	}
	if text == "" {
		return "", nil
	}
	return "", refuse(ErrInvalid, "%q is not a date; write it like 2030-12-31", prose.Clip(text, 40))
}

func number(id int64) string { return "#" + strconv.FormatInt(id, 10) }

// idIn reads 12 or #12, and gives 0 for anything else.
func idIn(text string) int64 {
	id, _ := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(text), "#"), 10, 64)
	return id
}

func sameName(a, b string) bool { return strings.EqualFold(prose.Plain(a), prose.Plain(b)) }

func byName(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(each string) bool { return strings.EqualFold(each, name) })
}

// page returns limit things from offset on; a limit of 0 is all.
func page[T any](all []T, offset, limit int) []T {
	all = all[min(max(offset, 0), len(all)):]
	if limit > 0 && limit < len(all) {
		return all[:limit]
	}
	return all
}

// assign sets a field that an edit names.
func assign[T any](field, to *T) {
	if to != nil {
		*field = *to
	}
}
