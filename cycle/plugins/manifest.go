package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"eternego/home/disk"
	"eternego/organs"
)

// ManifestFile is the name of the manifest in a plugin's folder.
const ManifestFile = "plugin.json"

// Contract is the version of the manifest and its parts that this release speaks. Only its major number must match.
const Contract = "1.0"

// Manifest is plugin.json.
type Manifest struct {
	ID          string `json:"id"`
	Contract    string `json:"contract"`
	Description string `json:"description,omitempty"`

	// Its program, if it has one, is an MCP server: a command to start, or a URL to reach.
	// In these five, ${NAME} is one of its secrets, ${plugin} its folder and ${data} its data folder.
	Command []string          `json:"command,omitempty"`
	Dir     string            `json:"dir,omitempty"` // where the command starts; its own folder if empty
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	Secrets    []Secret `json:"secrets,omitempty"`
	Timeout    int      `json:"timeout,omitempty"`     // seconds for a call of hers
	PerPersona bool     `json:"per_persona,omitempty"` // each persona has a program and a data folder of her own

	Tools      []string `json:"tools,omitzero"`        // those that she sees; nil is all that no other part names
	Hidden     []string `json:"hidden,omitempty"`      // and those that she never does
	HiddenArgs []string `json:"hidden_args,omitempty"` // arguments that she can give to none of them
	AskOnce    bool     `json:"ask_once,omitempty"`    // one approval covers all its tools

	Hooks        []Hook       `json:"hooks,omitempty"`
	Commands     []Command    `json:"commands,omitempty"`
	Providers    []Provider   `json:"providers,omitempty"`
	Instructions string       `json:"instructions,omitempty"` // a folder within its own
	Skins        []Skin       `json:"skins,omitempty"`
	DataSources  []DataSource `json:"data_sources,omitempty"`
}

// Secret is one that a plugin asks for. A command gets it as the variable of that name.
type Secret struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Optional    bool   `json:"optional,omitempty"`
}

// Hook has a tool of the program called at a point of her cycle.
type Hook struct {
	On      string  `json:"on"`
	Tool    string  `json:"tool"`
	Timeout float64 `json:"timeout,omitempty"` // seconds
}

// Command is a slash command that a tool of the program answers.
type Command struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Usage       string   `json:"usage,omitempty"`
	Tool        string   `json:"tool"`
	Choices     []string `json:"choices,omitempty"` // of its argument, for completion
}

// Provider is a source of models that a tool of the program answers for.
type Provider struct {
	Name string       `json:"name"`
	Tool string       `json:"tool"`
	Jobs []organs.Job `json:"jobs,omitempty"` // beside thinking
}

// Skin is a set of colours, each as #rrggbb by its name.
type Skin struct {
	Name    string            `json:"name"`
	Dark    bool              `json:"dark,omitempty"`
	Colours map[string]string `json:"colours,omitempty"`
	Accents []string          `json:"accents,omitempty"`
}

// DataSource is a SQLite file that dashboards may read.
type DataSource struct {
	ID   string `json:"id"`
	Path string `json:"path"`
}

func matches(pattern, text string) bool {
	fits, _ := regexp.MatchString(pattern, text) // each pattern is a constant
	return fits
}

const variableName = `^[A-Za-z_][A-Za-z0-9_]{0,99}$`

// CheckID says why a plugin cannot have that id.
func CheckID(id string) error {
	if !matches(`^[a-z][a-z0-9_-]{0,31}$`, id) {
		return fmt.Errorf("%.40q cannot name a plugin; use up to 32 small letters, digits, - and _, with a letter first", id)
	}
	return nil
}

// readManifest reads and checks the manifest in a folder. Its error names the file and the line.
func readManifest(folder disk.Folder) (Manifest, error) {
	file := folder.Path(ManifestFile)
	text, err := folder.ReadExact(ManifestFile)
	if err != nil || strings.TrimSpace(text) == "" {
		return Manifest{}, cmp.Or(err, fmt.Errorf("%s is missing or empty; a plugin's folder needs one", file))
	}
	return parseManifest(file, text)
}

func parseManifest(file, text string) (m Manifest, err error) {
	// The contract is looked at first, since another one may have other keys.
	if stated := regexp.MustCompile(`(?i)"contract"\s*:\s*"(\d+)[^"]*"`).FindStringSubmatch(text); stated != nil && stated[1] != major(Contract) {
		return m, fmt.Errorf("%s is written for contract %.9s, and this eternego speaks %s; update whichever is older", file, stated[1], Contract)
	}
	if err := disk.ParseJSON(file, text, &m); err != nil {
		return Manifest{}, err
	}
	if word, err := m.check(); err != nil {
		return Manifest{}, disk.MistakeAt(file, text, word, err.Error())
	}
	return m, nil
}

func major(version string) string {
	number, _, _ := strings.Cut(version, ".")
	return number
}

// HasProgram reports whether there is an MCP server to start or reach.
func (m *Manifest) HasProgram() bool { return len(m.Command) > 0 || m.URL != "" }

// proxyPlace stands, in a command or its variables, for a proxy that keeps to her gate's rule on private addresses.
const proxyPlace = "${proxy}"

// Proxied reports whether its program is given that proxy.
func (m *Manifest) Proxied() bool {
	return slices.ContainsFunc(slices.AppendSeq(slices.Clone(m.Command), maps.Values(m.Env)), func(word string) bool { return strings.Contains(word, proxyPlace) })
}

// check returns the first mistake, with a word that stands in quotes on its line.
func (m *Manifest) check() (word string, err error) {
	switch {
	case CheckID(m.ID) != nil:
		return "id", CheckID(m.ID)
	case major(m.Contract) != major(Contract):
		return "contract", fmt.Errorf(`it must say "contract": %q`, Contract)
	case len(m.Command) > 0 && m.URL != "":
		return "url", errors.New(`it has both a "command" and a "url", and can have one`)
	case len(m.Command) > 0 && strings.TrimSpace(m.Command[0]) == "":
		return "command", errors.New("the command is empty")
	case m.URL != "" && !webAddress(m.URL):
		return "url", errors.New(`"url" must start with https:// or http://, and name a host and no password`)
	case len(m.Headers) > 0 && m.URL == "":
		return "headers", errors.New(`headers need a "url" to go to`)
	case m.Proxied() && !m.PerPersona:
		return "id", errors.New(`${proxy} follows one persona's grants, so it needs "per_persona": true`)
	case m.Timeout < 0 || m.Timeout > 24*3600:
		return "timeout", errors.New(`"timeout" must be seconds, at most a day of them`)
	case !m.HasProgram() && len(m.Tools)+len(m.Hooks)+len(m.Commands)+len(m.Providers) > 0:
		return "id", errors.New(`tools, hooks, commands and providers need a program, so it needs a "command" or a "url"`)
	case m.Instructions != "" && !filepath.IsLocal(m.Instructions):
		return "instructions", errors.New(`"instructions" must name a folder within the plugin's own`)
	}
	for _, name := range slices.Concat(m.secretNames(), slices.Sorted(maps.Keys(m.Env))) {
		if !matches(variableName, name) {
			return name, fmt.Errorf("%.40q cannot name a secret or a variable; write it like API_TOKEN", name)
		}
	}
	for _, source := range m.DataSources {
		if source.ID == "" || !filepath.IsLocal(source.Path) && !filepath.IsAbs(source.Path) {
			return "data_sources", errors.New(`each data source needs an "id", and a "path" that is whole or lies within the plugin's data folder`)
		}
	}
	if slices.Contains(m.partTools(), "") {
		return "id", errors.New(`each hook, command and provider needs the "tool" that answers for it`)
	}
	if word, err := m.checkParts(); err != nil {
		return word, err
	}
	return cmp.Or(twice(m.secretNames()), twice(each(m.DataSources, func(d DataSource) string { return d.ID }))).blame()
}

type repeated string

func twice(names []string) repeated {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return repeated(name)
		}
	}
	return ""
}

func (r repeated) blame() (string, error) {
	if r == "" {
		return "", nil
	}
	return string(r), fmt.Errorf("the name %.40q is there twice", string(r))
}

func each[T any](all []T, word func(T) string) []string {
	words := make([]string, len(all))
	for i, one := range all {
		words[i] = word(one)
	}
	return words
}

func webAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && address.User == nil
}

func (m *Manifest) secretNames() []string {
	return each(m.Secrets, func(s Secret) string { return s.Name })
}

// partTools returns the tools that answer for hooks, commands and providers.
func (m *Manifest) partTools() []string {
	return slices.Concat(
		each(m.Hooks, func(h Hook) string { return h.Tool }),
		each(m.Commands, func(c Command) string { return c.Tool }),
		each(m.Providers, func(p Provider) string { return p.Tool }),
	)
}

// shows reports whether a tool of the program is for her.
func (m *Manifest) shows(tool string) bool {
	return (m.Tools == nil || slices.Contains(m.Tools, tool)) && !slices.Contains(m.Hidden, tool) && !slices.Contains(m.partTools(), tool)
}

// Asks lists what the plugin may do once it is accepted, each as words that follow "it wants to".
// A manifest asks for more than another if it has a line that the other lacks.
func (m *Manifest) Asks() (asks []string) {
	ask := func(format string, args ...any) { asks = append(asks, fmt.Sprintf(format, args...)) }
	if len(m.Command) > 0 {
		ask("run, with your rights: %s", strings.Join(each(m.Command, quoted), " "))
	}
	if m.Dir != "" && m.Dir != "${data}" {
		ask("start in %s", quoted(m.Dir))
	}
	if m.URL != "" {
		ask("connect to %s", quoted(m.URL))
	}
	for _, name := range slices.Sorted(maps.Keys(m.Env)) {
		ask("set %s=%s", name, quoted(m.Env[name]))
	}
	for _, name := range m.secretNames() {
		ask("hold the secret %s", name)
	}
	if m.HasProgram() && m.Tools == nil {
		ask("offer her its tools")
	}
	for _, tool := range m.Tools {
		ask("offer her the tool %s", quoted(tool))
	}
	if m.AskOnce {
		ask("have one approval cover all its tools")
	}
	for _, hook := range m.Hooks {
		ask("be called at the hook %s", quoted(hook.On))
	}
	for _, command := range m.Commands {
		ask("answer the command /%s", quoted(command.Name))
	}
	for _, provider := range m.Providers {
		ask("provide models as %s", quoted(provider.Name))
	}
	if m.Instructions != "" {
		ask("give her instructions")
	}
	for _, source := range m.DataSources {
		ask("let dashboards read %s", quoted(source.Path))
	}
	return asks
}

// quoted shows a word so that no two read alike, and none can steer a terminal.
func quoted(word string) string {
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || r == '"' || !strconv.IsPrint(r) }) {
		return strconv.Quote(word)
	}
	return word
}
