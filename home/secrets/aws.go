package secrets

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"eternego/home/prose"
)

const (
	awsTimeout = 30 * time.Second
	awsRetry   = 10 * time.Second // for which a failure stands, so that a crowd does not each wait for it
	maxCached  = 1000
)

// ErrAWS is a failure of the aws command, which may pass.
var ErrAWS = errors.New("AWS Secrets Manager cannot be read")

// AWS is aws.secrets in settings.json.
type AWS struct {
	Enabled bool   `json:"enabled"`
	Region  string `json:"region,omitempty"`
	Prefix  string `json:"prefix,omitempty"` // eternego if empty, so that no name reaches the rest of the account
}

// vault is what AWS has answered since the last Reload. The Sources' mu guards answers.
type vault struct {
	AWS
	answers map[string]*answer // by command line
}

type answer struct {
	mu     sync.Mutex
	asked  time.Time
	output []byte
	err    error
}

// enabled returns nil unless the settings ask for AWS.
func (s *Sources) enabled() *vault {
	if s == nil || s.AWS == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.vault == nil {
		s.vault = &vault{s.AWS(), map[string]*answer{}}
		s.vault.Prefix = cmp.Or(strings.TrimRight(s.vault.Prefix, "/"), "eternego") + "/"
	}
	if !s.vault.Enabled {
		return nil
	}
	return s.vault
}

// fromAWS returns "" for a secret that is not there.
func (s *Sources) fromAWS(name string) (string, error) {
	v := s.enabled()
	if v == nil {
		return "", nil
	}
	var secret struct{ SecretString, SecretBinary string }
	if err := s.ask(v, &secret, "get-secret-value", "--secret-id="+v.Prefix+name); err != nil {
		return "", err
	}
	value := strings.TrimSpace(secret.SecretString)
	if secret.SecretBinary != "" {
		return "", fmt.Errorf("the secret %s%s in AWS is binary; store it as text", v.Prefix, name)
	}
	s.saw(value)
	return value, nil
}

// namesInAWS returns the names under the prefix, with no values.
func (s *Sources) namesInAWS() (map[string]string, error) {
	v := s.enabled()
	if v == nil {
		return nil, nil
	}
	filters, _ := json.Marshal([]map[string]any{{"Key": "name", "Values": []string{v.Prefix}}}) // strings encode
	var list struct{ SecretList []struct{ Name string } }
	err := s.ask(v, &list, "list-secrets", "--filters", string(filters))
	names := map[string]string{}
	for _, secret := range list.SecretList {
		if name, ok := strings.CutPrefix(secret.Name, v.Prefix); ok {
			names[name] = ""
		}
	}
	return names, err
}

// ask runs a command once for everyone, and decodes its output. What is not found leaves into as it is.
func (s *Sources) ask(v *vault, into any, args ...string) error {
	line := strings.Join(args, " ")
	s.mu.Lock()
	a := v.answers[line]
	if a == nil {
		if a = new(answer); len(v.answers) < maxCached {
			v.answers[line] = a
		}
	}
	s.mu.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.asked.IsZero() || a.err != nil && time.Since(a.asked) > awsRetry {
		a.output, a.err = s.run(v.Region, args)
		a.asked = time.Now()
	}
	if a.err == nil && len(a.output) > 0 && json.Unmarshal(a.output, into) != nil {
		a.err = fmt.Errorf("%w: the aws command printed no JSON; see that it is Amazon's", ErrAWS)
	}
	return a.err
}

func (s *Sources) run(region string, args []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), awsTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "aws", append(append([]string{"secretsmanager"}, args...), "--output=json")...)
	if region != "" {
		cmd.Args = append(cmd.Args, "--region="+region)
	}
	var said bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	others := environment()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); others[name] == "" || strings.HasPrefix(name, "AWS_") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	for name, value := range s.dotEnv().values {
		if strings.HasPrefix(name, "AWS_") {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.Env = append(cmd.Env, "AWS_PAGER=", "AWS_CLI_AUTO_PROMPT=off")
	output, err := cmd.Output()
	cause := prose.Line(said.String())
	switch {
	case err == nil:
		return output, nil
	case strings.Contains(cause, "(ResourceNotFoundException)"): // its exit status is the same for every refusal
		return nil, nil
	case errors.Is(err, exec.ErrNotFound):
		cause = "the aws command is not on the daemon's PATH"
	case ctx.Err() != nil:
		cause = "no answer in " + awsTimeout.String()
	}
	return nil, fmt.Errorf("%w (%.400s); mend that, or turn aws.secrets off in settings.json", ErrAWS, cmp.Or(cause, err.Error()))
}
