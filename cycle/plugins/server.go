package plugins

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"eternego/home/disk"
)

const maxPasted = 50 // servers at once

// Server is a plain MCP server, as other products' settings describe one.
type Server struct {
	Command []string
	Dir     string
	Env     map[string]string
	URL     string
	Headers map[string]string
}

// Slug makes a plugin's id of a name that another product has for a server.
func Slug(name string) string {
	slug := strings.Trim(regexp.MustCompile(`[^a-z0-9_-]+`).ReplaceAllString(strings.ToLower(name), "-"), "-_")
	if slug != "" && slug[0] <= '9' {
		slug = "mcp-" + slug
	}
	return slug[:min(len(slug), 32)]
}

// Draft writes the manifest of a server. What may be a key becomes a secret, and only its name stays in the manifest.
func (server Server) Draft(id string) (Draft, error) {
	d := Draft{Manifest: Manifest{ID: id, Contract: Contract}, Values: map[string]string{}}
	if len(server.Command) > 0 {
		d.Dir = cmp.Or(server.Dir, "${data}")
	}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		if value := server.Env[name]; ordinary(name, value) && !strings.Contains(server.URL, "${"+name+"}") {
			d.Env = with(d.Env, name, value)
		} else {
			d.keep(name, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(server.Headers)) {
		secret, value, scheme := variable(name), strings.TrimSpace(server.Headers[name]), ""
		if secret == "AUTHORIZATION" {
			if first, rest, two := strings.Cut(value, " "); two || strings.EqualFold(first, "Bearer") {
				secret, scheme, value = "TOKEN", first+" ", rest
			}
		}
		if !ordinary(secret, value) {
			value = d.lift(secret, value)
		}
		d.Headers = with(d.Headers, name, scheme+value)
	}
	for i, word := range server.Command {
		d.Command = append(d.Command, d.liftWord(word, server.Command[max(i-1, 0)]))
	}
	d.URL = d.liftQuery(d.liftPath(strings.TrimSpace(server.URL)))
	if slices.ContainsFunc(d.Command, func(word string) bool { return strings.HasPrefix(word, playwright) }) {
		d.tameBrowser()
	}
	_, err := d.check()
	if err == nil && !d.HasProgram() {
		err = errors.New(`it needs a "command" or a "url"`)
	}
	if err != nil {
		return Draft{}, fmt.Errorf("the server %.40s cannot be added: %w", id, err)
	}
	return d, nil
}

func with(all map[string]string, name, value string) map[string]string {
	if all == nil {
		all = map[string]string{}
	}
	all[name] = value
	return all
}

func variable(name string) string {
	return strings.Trim(regexp.MustCompile(`[^A-Z0-9]+`).ReplaceAllString(strings.ToUpper(name), "_"), "_0123456789")
}

func secretive(name string) bool {
	return matches(`KEY|TOKEN|SECRET|PASS|PWD|AUTH|CREDENTIAL|COOKIE|SESSION|SIGNATURE|PRIVATE|(^|_)(PIN|PAT|PW)($|_)`, variable(name))
}

// ordinary reports whether a value is plainly no key: a few words, a small number, a path, a mail address, or the address of a service.
// As a secret it would be blanked out wherever she came upon it.
func ordinary(name, value string) bool {
	const (
		word    = `([A-Z]?[a-z]{1,12}\d?|[A-Z]{1,8}|\d{1,5}[a-z]?)`
		path    = `[A-Za-z]+/[A-Za-z_]{1,14}|(/[a-zA-Z]{1,9}/|[~.]/|[A-Za-z]:\\)[^@=+]*`
		address = `[\w.+-]+@[a-z0-9.-]+\.[a-z]+|https?://[\w.:-]+(/api|/wiki|/v\d)*/?`
	)
	return !secretive(name) && matches(`^(`+word+`([-_.]`+word+`){0,3}|`+path+`|`+address+`)$`, value)
}

// keep makes a value a secret.
func (d *Draft) keep(name, value string) {
	d.Secrets = append(d.Secrets, Secret{Name: name, Optional: strings.TrimSpace(value) == ""})
	d.give(name, value)
}

// give sets a secret's value. One that only stands for a value, as in a README, is left for the person to give.
func (d *Draft) give(name, value string) {
	if value = strings.TrimSpace(value); !matches(`(?i)^(|\$\{.*\}|<.*>|your[-_ ].*)$`, value) {
		d.Values = with(d.Values, name, value)
	}
}

// Give hands each value to the drafts that ask for a secret of its name. One that none asks for makes Add refuse the first.
func Give(drafts []Draft, values map[string]string) {
	for name, value := range values {
		asks := func(d Draft) bool { return slices.Contains(d.secretNames(), name) }
		for i := range drafts {
			if asks(drafts[i]) || i == 0 && !slices.ContainsFunc(drafts, asks) {
				drafts[i].give(name, value)
			}
		}
	}
}

// lift is keep under a name that is still free, and returns the placeholder.
func (d *Draft) lift(name, value string) string {
	if named := regexp.MustCompile(`^\$\{(\w+)\}$`).FindStringSubmatch(value); named != nil && slices.Contains(d.secretNames(), named[1]) {
		return value
	}
	free := cmp.Or(name, "SECRET")
	for n := 2; slices.Contains(d.secretNames(), free) || d.Env[free] != ""; n++ {
		free = fmt.Sprint(cmp.Or(name, "SECRET"), "_", n)
	}
	d.keep(free, value)
	return "${" + free + "}"
}

// liftWord takes the key out of --api-key=KEY, --token KEY, TOKEN=KEY, "Authorization: Bearer KEY", or a URL, which may follow NAME=.
func (d *Draft) liftWord(word, before string) string {
	takesKey := func(flag string) bool {
		return matches(`(?i)^(--?)?[\w-]*(key|token|secret|password|authorization|(\b|_)(pass|passwd|pwd|pat))$`, flag)
	}
	if parts := regexp.MustCompile(`^([\w-]+)(=|: ?(?:Bearer |Basic )?)(.+)$`).FindStringSubmatch(word); parts != nil && takesKey(parts[1]) {
		return parts[1] + parts[2] + d.lift(variable(parts[1]), parts[3])
	}
	if parts := regexp.MustCompile(`^((?:[\w-]+=)?[\w+.:-]+://)(?:([^:/?#]*:)([^/?#]+)@)?(.*)$`).FindStringSubmatch(word); parts != nil {
		if parts[3] != "" {
			word = parts[1] + parts[2] + d.lift("PASSWORD", parts[3]) + "@" + parts[4]
		}
		return d.liftQuery(d.liftPath(word))
	}
	if strings.HasPrefix(before, "-") && takesKey(before) && !strings.HasPrefix(word, "-") {
		return d.lift(variable(before), word)
	}
	return word
}

// liftPath takes out each step of a web address that is long, and mixes digits with letters as no name does.
func (d *Draft) liftPath(address string) string {
	parts := regexp.MustCompile(`(?i)^((?:[\w-]+=)?https?://[^/?#]+)([^?#]*)(.*)$`).FindStringSubmatch(address)
	if parts == nil {
		return address
	}
	steps := strings.Split(parts[2], "/")
	for i, step := range steps {
		if matches(`^[\w=-]{20,}$`, step) && matches(`(\d[A-Za-z].*){2}`, step) {
			steps[i] = d.lift("KEY", step)
		}
	}
	return parts[1] + strings.Join(steps, "/") + parts[3]
}

func (d *Draft) liftQuery(address string) string {
	start, query, has := strings.Cut(address, "?")
	if !has {
		return address
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); secretive(name) && value != "" {
			pairs[i] = name + "=" + d.lift(variable(name), value)
		}
	}
	return start + "?" + strings.Join(pairs, "&")
}

// FromJSON drafts the servers in the JSON that other products keep them in: under mcpServers or servers,
// or bare, with or without the outer braces. One that stands alone and has no name gets name.
func FromJSON(text, name string) (drafts []Draft, err error) {
	text = strings.TrimSpace(disk.Text([]byte(text)))
	if fenced := regexp.MustCompile("(?s)^```\\w*(.*)```$").FindStringSubmatch(text); fenced != nil {
		text = strings.TrimSpace(fenced[1])
	}
	if strings.HasPrefix(text, `"`) {
		text = "{" + text + "\n}"
	}
	var servers map[string]json.RawMessage
	if err := disk.ParseJSON("the JSON", cmp.Or(text, "{}"), &servers); err != nil {
		return nil, errors.New(strings.Replace(err.Error(), " and save the file", "", 1))
	}
	for _, wrapper := range []string{"mcp", "mcpServers", "servers", "mcp_servers", "context_servers"} {
		for key, inner := range servers {
			if within := map[string]json.RawMessage{}; strings.EqualFold(key, wrapper) && json.Unmarshal(inner, &within) == nil && !isServer(within) {
				servers = within
				break
			}
		}
	}
	if isServer(servers) {
		if name == "" {
			return nil, errors.New(`the JSON gives the server no name; name it, or put it in {"mcpServers": {"NAME": …}}`)
		}
		alone, _ := json.Marshal(servers) // it was read from JSON
		servers = map[string]json.RawMessage{name: alone}
	}
	if len(servers) > maxPasted {
		return nil, fmt.Errorf("the JSON holds more than %d servers; add them in parts", maxPasted)
	}
	for _, key := range slices.Sorted(maps.Keys(servers)) {
		server, disabled, err := parseServer(servers[key])
		if err != nil {
			return nil, fmt.Errorf("the server %.40q in the JSON %w", key, err)
		}
		id := Slug(key)
		if name != "" && len(servers) == 1 {
			id = name
		} else if disabled || name != "" && id != name {
			continue
		}
		d, err := server.Draft(id)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	if len(drafts) == 0 {
		return nil, errors.New(`the JSON holds no server to add; it should look like {"mcpServers": {"NAME": {"command": …}}}`)
	}
	_, err = twice(each(drafts, func(d Draft) string { return d.ID })).blame()
	return drafts, err
}

func isServer(fields map[string]json.RawMessage) bool {
	for key, value := range fields {
		if matches(`(?i)^(command|url|serverUrl|httpUrl)$`, key) && value[0] != '{' {
			return true
		}
	}
	return false
}

// parseServer passes over the keys that mean something to other products only.
func parseServer(raw json.RawMessage) (server Server, disabled bool, err error) {
	var fields struct {
		Command                      any // a word, or all of them
		Args                         []any
		Env, Environment, Headers    map[string]any
		Cwd, URL, ServerURL, HTTPURL string
		Disabled, Enabled            bool // OpenCode and Zed have the second
	}
	fields.Enabled = true
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	if decoder.UseNumber(); decoder.Decode(&fields) != nil {
		return server, false, errors.New(`does not fit; it needs a "command" with a list of "args", or a "url"`)
	}
	word := func(value any) string {
		if value == nil {
			return ""
		}
		return fmt.Sprint(value)
	}
	words := func(all ...map[string]any) (texts map[string]string) {
		for _, values := range all {
			for name, value := range values {
				texts = with(texts, name, word(value))
			}
		}
		return texts
	}
	server = Server{Dir: fields.Cwd, URL: cmp.Or(fields.URL, fields.HTTPURL, fields.ServerURL), Env: words(fields.Env, fields.Environment), Headers: words(fields.Headers)}
	switch command := fields.Command.(type) {
	case []any:
		server.Command = each(append(command, fields.Args...), word)
	case string:
		if server.Command = append([]string{command}, each(fields.Args, word)...); len(fields.Args) == 0 && !disk.Exists(command) {
			server.Command = Words(command)
		}
	}
	return server, fields.Disabled || !fields.Enabled, nil
}

// Words splits a command line at spaces, but for those between quotes. No shell sees it.
func Words(line string) []string {
	quotes := regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	return each(regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`).FindAllString(line, -1), func(word string) string { return quotes.ReplaceAllString(word, "$1$2") })
}
