package home

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Price is what a model costs, in dollars.
type Price struct {
	Input   float64 `json:"input,omitempty"`   // for a million tokens, as are the next three
	Cached  float64 `json:"cached,omitempty"`  // a tenth of Input if left out
	Written float64 `json:"written,omitempty"` // to a cache, where that is billed apart; 1.25 times Input if left out
	Output  float64 `json:"output,omitempty"`
	Call    float64 `json:"call,omitempty"` // for each answer, such as a picture
}

func (p Price) sound() bool {
	least, sum := min(p.Input, p.Cached, p.Written, p.Output, p.Call), p.Input+p.Cached+p.Written+p.Output+p.Call
	return least >= 0 && !math.IsInf(sum, 0)
}

// Of returns the cost of a call. Cached and written tokens are parts of input.
func (p Price) Of(input, cached, written, output int) float64 {
	if input+output == 0 {
		return 0
	}
	millions := float64(input-cached-written)*p.Input + float64(cached)*cmp.Or(p.Cached, p.Input/10) +
		float64(written)*cmp.Or(p.Written, p.Input*1.25) + float64(output)*p.Output
	return millions/1e6 + p.Call
}

// Paid reports whether the model is taken to cost money: it has a key or a price, or is a plugin's, which may hold a key of its own.
func (o *Organ) Paid() bool {
	return o.APIKey != "" || o.Price != Price{} || strings.HasPrefix(o.URL, "plugin://")
}

// Budget is the tokens that she may use in a day. Below 0 is no limit, and 0 is DefaultBudget.
type Budget int

// DefaultBudget holds unless her person sets another.
const DefaultBudget = 2_000_000

// set reads a budget as it is typed: 2000000, 2,000,000, 500k, 1.5m, off or default.
func (b *Budget) set(value string) (cause string) {
	value = strings.ToLower(value)
	if word, ok := map[string]Budget{"off": -1, "none": -1, "default": 0}[value]; ok {
		*b = word
		return ""
	}
	digits, unit := strings.TrimRight(value, "km "), 1.0
	if suffix := strings.TrimSpace(value[len(digits):]); suffix != "" {
		unit = map[string]float64{"k": 1e3, "m": 1e6}[suffix]
	} else {
		digits = strings.NewReplacer(",", "", "_", "").Replace(digits)
	}
	number, err := strconv.ParseFloat(digits, 64)
	if tokens := number * unit; err != nil || !(tokens >= 1 && tokens <= 1e12) || unit == 1 && strings.Contains(digits, ".") {
		return "must be tokens a day, such as 500k or 2m, or off for no limit (to have her spend nothing, hibernate her)"
	}
	*b = Budget(math.Round(number * unit))
	return ""
}

// Limit returns her budget in tokens, or 0 if it is off.
func (c *Config) Limit() int { return max(0, int(cmp.Or(c.Budget, DefaultBudget))) }

// Budgeted reports whether any call of hers counts.
func (c *Config) Budgeted() bool {
	for _, model := range c.Organs() {
		if c.Counts(model) {
			return true
		}
	}
	return false
}

// Counts reports whether a model's calls come out of her budget. Those of a paid
// one do; if she has none of those and her person set a budget, every call does.
func (c *Config) Counts(model *Organ) bool {
	if model.Paid() || c.Budget <= 0 {
		return model.Paid()
	}
	for _, other := range c.Organs() {
		if other.Paid() {
			return false
		}
	}
	return true
}
