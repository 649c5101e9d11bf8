package hooks

import "context"

// Claim is the answer of the hook that has taken something over.
type Claim struct {
	Plugin  string `json:"-"`
	Handled bool   `json:"handled"`
	Reply   string `json:"reply"` // for her person, in place of hers
}

// Offer asks each hook of a claiming point in order until one has handled it. One that fails is skipped.
func (r *Runner) Offer(ctx context.Context, point string, input func() Input) Claim {
	hooks := r.at(point)
	if len(hooks) == 0 {
		return Claim{}
	}
	told := r.encode(point, input())
	for _, hook := range hooks {
		claim := Claim{Plugin: hook.Plugin}
		if r.ask(ctx, hook, point, told, &claim) == nil && claim.Handled {
			return claim
		}
	}
	return Claim{}
}
