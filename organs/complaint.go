package organs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Complaint is the fault in an error that a server sent under status 200. It counts as of the status
// that its code stands for, or else as of the given one.
func (c Config) Complaint(body []byte, status int) *Fault {
	read := complain(body)
	fault := c.Refusal(cmp.Or(read.status, status), read.said)
	fault.RetryAfter = max(fault.RetryAfter, read.wait)
	return fault
}

// complaint is what the body of an error tells.
type complaint struct {
	said   string // with the codes that name its cause
	wait   time.Duration
	status int // if its code is one, or stands for one
}

func complain(body []byte) (read complaint) {
	var whole json.RawMessage
	var failed struct {
		Error    json.RawMessage
		Response struct{ Error json.RawMessage }
	}
	_ = json.NewDecoder(bytes.NewReader(bytes.TrimLeft(body, "[ \r\n"))).Decode(&whole) // Google may put it in a list
	_ = json.Unmarshal(whole, &failed)                                                  // what has another form is quoted whole
	if json.Unmarshal(failed.Error, &read.said) == nil && read.said != "" {
		return read
	}
	for _, place := range []json.RawMessage{failed.Error, failed.Response.Error, whole} {
		var each stated
		if json.Unmarshal(place, &each) == nil && each.Message != "" {
			return each.complaint()
		}
	}
	return complaint{said: string(body)}
}

// stated is an error in the fields of any of the services.
type stated struct {
	Message    string
	Code, Type any
	Details    json.RawMessage
	Metadata   json.RawMessage
}

func (s *stated) complaint() complaint {
	var anthropic struct {
		Code string `json:"error_code"`
	}
	var google []struct {
		Reason, RetryDelay string
		Violations         []struct{ QuotaID string }
	}
	var gateway struct {
		Reason string
		Type   string `json:"error_type"`
		Raw    string // the answer of the service behind it
	}
	_, _, _ = json.Unmarshal(s.Details, &anthropic), json.Unmarshal(s.Details, &google), json.Unmarshal(s.Metadata, &gateway) // at most one of them fits
	read, labels := complaint{said: s.Message, status: s.status()}, []any{s.Code, s.Type, anthropic.Code, gateway.Reason, gateway.Type}
	if gateway.Raw != "" {
		behind := complain([]byte(gateway.Raw))
		read.said, read.wait = read.said+": "+behind.said, behind.wait
	}
	for _, detail := range google {
		labels = append(labels, detail.Reason)
		for _, violation := range detail.Violations {
			labels = append(labels, violation.QuotaID)
		}
		read.wait = max(read.wait, retryAfter(strings.TrimSuffix(detail.RetryDelay, "s")))
	}
	for _, label := range labels {
		if label, ok := label.(string); ok && !strings.Contains(read.said, label) {
			read.said += ", " + label
		}
	}
	return read
}

func (s *stated) status() int {
	if number, _ := s.Code.(float64); number >= 400 && number < 600 {
		return int(number)
	}
	code, named := s.Code.(string)
	if !named {
		code, _ = s.Type.(string)
	}
	if strings.HasPrefix(code, "invalid_") || strings.Contains(code, "_policy") || code == "content_filter" {
		return http.StatusBadRequest
	}
	return 0
}
