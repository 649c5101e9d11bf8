package tools

import (
	"context"
	"strings"

	"eternego/cycle"
	"eternego/cycle/gate"
	"eternego/home/secrets"
)

func secretNames() *cycle.Tool {
	const how = "Write one as it stands here in http_request's URL, headers or body, or in a shell command, where it acts as a $VARIABLE (so not in single quotes). " +
		"Your person is asked, and you never see its value."
	return cycle.NewTool("secrets", "List the secrets that you may use.", cycle.Reads, func(_ context.Context, s *cycle.Scope, _ struct{}) (string, error) {
		if s.Gate.Guest() {
			return "", gate.Closed("the list of your secrets")
		}
		names, problem := s.Gate.Lendable()
		for i, name := range names {
			names[i] = secrets.Ref(name)
		}
		text := strings.Join(append(names, how), "\n")
		if len(names) == 0 {
			text = "There are none. Your person adds one with `eternego secret set NAME`, and should never type it in a message."
		}
		if problem != nil {
			text += "\n[some may be missing: " + problem.Error() + "]"
		}
		return text, nil
	}).Rare("{}: keys and passwords that you may use")
}
