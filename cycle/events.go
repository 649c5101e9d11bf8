package cycle

import (
	"encoding/json"

	"eternego/home"
	"eternego/home/life"
)

// The types of Event. A turn ends with exactly one Done or Error.
const (
	TextDelta     = "text_delta"
	ThinkingDelta = "thinking_delta"
	ToolStart     = "tool_start"
	ToolProgress  = "tool_progress"
	ToolEnd       = "tool_end"
	Usage         = "usage"
	Error         = "error"
	Done          = "done"
	Approval      = "approval" // a question was asked, answered or closed
	Stage         = "stage"
	Status        = "status"
	// Stored says that talk has entered the record. It is for surfaces that show a whole conversation.
	Stored = "stored"
)

// Audience is who a tool's progress is for.
type Audience string

// The audiences.
const (
	Internal Audience = "internal" // the log
	User     Audience = "user"
)

// Event is one thing that happened, in the one form that every surface reads.
type Event struct {
	Type    string `json:"type"`
	Persona string `json:"persona_id,omitempty"`
	Thread  string `json:"thread,omitempty"`

	Text     string `json:"text,omitempty"`
	Thinking string `json:"thinking,omitempty"`

	ToolCallID string          `json:"toolCallId,omitempty"`
	ToolName   string          `json:"toolName,omitempty"`
	Args       json.RawMessage `json:"args,omitempty"`
	Message    string          `json:"message,omitempty"`
	Audience   Audience        `json:"audience,omitempty"`
	*Ended
	*Spent

	Error     string `json:"error,omitempty"`
	Code      string `json:"code,omitempty"`
	TurnCount int    `json:"turnCount,omitempty"` // calls to her Mind

	Stage    string         `json:"stage,omitempty"`
	Restart  bool           `json:"restart,omitempty"` // the text of this beat so far is void
	Approval *life.Approval `json:"approval,omitempty"`
	Status   home.Status    `json:"status,omitempty"`
	Cause    string         `json:"cause,omitempty"`
	Move     *Move          `json:"move,omitempty"` // of the Done of a slash command

	File *SentFile `json:"file,omitempty"` // of Sent

	Said  *life.Message `json:"-"` // of Stored
	Heard int64         `json:"-"` // the newest message that this turn has taken in
}

// Ended is how a tool call ended.
type Ended struct {
	OK         bool   `json:"ok"`
	Waiting    bool   `json:"waiting,omitempty"` // for approval
	DurationMs int64  `json:"durationMs"`
	Result     string `json:"result"`
}

// Spent is what one model call used.
type Spent struct {
	InputTokens  int      `json:"inputTokens"`
	CachedTokens int      `json:"cachedTokens"`
	OutputTokens int      `json:"outputTokens"`
	Cost         *float64 `json:"estimatedCostUsd,omitempty"` // if the model has a price
	Organ        string   `json:"organ"`
	Model        string   `json:"model"`
}

// EndsDraft reports whether her next words begin a new message after e.
func (e *Event) EndsDraft() bool {
	return e.Restart || e.Type == Done || e.Type == Error ||
		e.Type == Stored && e.Said.Role == life.Assistant && (e.Said.Seq > 0 || e.Said.Claimed != "")
}
