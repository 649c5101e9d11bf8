package feed

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"eternego/home/life"
)

// line is a message in the feed format.
type line struct {
	Time any     `json:"time"`
	Role string  `json:"role"`
	Name string  `json:"name"`
	Text *string `json:"text"`
}

func (l *line) message(zone *time.Location) (m life.Message, err error) {
	m.Name, m.Role, m.Time = l.Name, role(l.Role), moment(l.Time, zone)
	switch {
	case l.Text == nil:
		return m, errors.New(`it has no "text"; write it like ` + example)
	case m.Role == "":
		return m, fmt.Errorf(`the role %.40q is not known; write "person" or "persona"`, l.Role)
	case l.Time == nil:
		return m, errors.New(`it has no "time"; write it like ` + example)
	case m.Time.IsZero():
		written, _ := json.Marshal(l.Time) // it came from JSON
		return m, fmt.Errorf(`the time %.40s cannot be read; write it like "2026-05-08T13:56:00Z"`, written)
	}
	m.Text = *l.Text
	return m, nil
}

// role returns who a format's word for a speaker means, or "" for anything but the two who talk.
func role(word string) life.Role {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "person", "user", "human":
		return life.Person
	case "persona", "assistant":
		return life.Assistant
	}
	return ""
}

// moment reads an ISO 8601 time, or seconds or milliseconds since 1970. Anything else is the zero time.
func moment(value any, zone *time.Location) time.Time {
	switch value := value.(type) {
	case float64:
		const first, last = 1e8, 1e10 // seconds of 1973 and 2286; 20260508 is not among them
		if value >= first && value < last {
			value *= 1000
		}
		if value >= first*1000 && value < last*1000 {
			return time.UnixMilli(int64(value))
		}
	case string:
		text := strings.Replace(strings.ToUpper(strings.TrimSpace(value)), " ", "T", 1)
		for _, clock := range []string{"T15:04:05", "T15:04", ""} {
			for _, offset := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700"} {
				if when, err := time.ParseInLocation(time.DateOnly+clock+offset, text, zone); err == nil {
					return when
				}
			}
		}
	}
	return time.Time{}
}

// dated gives each message that has no time the one before it, and the first ones the conversation's or the next.
func dated(messages []life.Message, last time.Time) []life.Message {
	for i := 0; i < len(messages) && last.IsZero(); i++ {
		last = messages[i].Time
	}
	for i := range messages {
		if messages[i].Time.IsZero() {
			messages[i].Time = last
		}
		last = messages[i].Time
	}
	return messages
}
