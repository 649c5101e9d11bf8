package secrets

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

const (
	maxName = 200

	// offered starts the variables of the daemon's environment that she may ask for.
	offered = "ETERNEGO_SECRET_"

	// services are those whose NAME_API_KEY is a key of eternego's own.
	services = "ANTHROPIC OPENAI OPENAI_COMPATIBLE XAI GEMINI GOOGLE AZURE AZURE_OPENAI OLLAMA OPENROUTER GROQ MISTRAL DEEPSEEK BRAVE BRAVE_SEARCH TAVILY"
)

var reference = regexp.MustCompile(`\$\{secrets:([\w.-]+(?:/[\w.-]+)*)\}`)

// Ref returns the reference to the secret of that name, such as providers/thinking/apiKey.
func Ref(name string) string { return "${secrets:" + name + "}" }

// Name returns the name in a reference, and whether text is one.
func Name(text string) (string, bool) {
	if match := reference.FindStringSubmatch(text); match != nil && match[0] == text {
		return match[1], true
	}
	return "", false
}

// Names returns the names that text refers to, sorted and each once.
func Names(text string) (names []string) {
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CheckName says why a secret cannot have that name.
func CheckName(name string) error {
	if _, ok := Name(Ref(name)); !ok || len(name) > maxName || strings.Contains("/"+name, "/.") {
		return errors.New("a secret's name is up to 200 letters, digits and the signs _ - . with slashes between its parts, none of which starts with a dot; write it like github/token")
	}
	return nil
}

// key is the variable that stands for a name.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || r == '-' || r == '.' {
			return '_'
		}
		return r
	}, strings.ToUpper(name))
}

// variables returns a name's key, and then the usual names of the same thing.
func variables(name string) []string {
	keys := []string{key(name)}
	parts := strings.Split(name, "/")
	if len(parts) < 3 {
		return keys
	}
	service, last := key(parts[1]), parts[len(parts)-1]
	if parts[0] == "providers" && len(parts) == 3 && last == "apiKey" {
		keys = append(keys, service+"_API_KEY")
		if other := map[string]string{"GEMINI": "GOOGLE", "AZURE": "AZURE_OPENAI", "BRAVE": "BRAVE_SEARCH"}[service]; other != "" {
			keys = append(keys, other+"_API_KEY")
		}
	}
	if kind := map[string]string{"token": "_BOT_TOKEN", "botToken": "_BOT_TOKEN", "appToken": "_APP_TOKEN", "signingSecret": "_SIGNING_SECRET"}[last]; parts[0] == "channels" && kind != "" {
		if len(parts) == 4 && parts[2] != "default" {
			kind += "_" + key(parts[2])
		}
		keys = append(keys, service+kind)
	}
	return keys
}

func isService(name string) bool {
	return name != "" && strings.Contains(" "+services+" ", " "+name+" ")
}

// savedWithHer reports whether name is one under which the key of a slot or a channel is saved.
func savedWithHer(name string) bool {
	parts := strings.Split(name, "/")
	return len(parts) > 2 && (parts[0] == "providers" && !isService(key(parts[1])) || parts[0] == "channels" && parts[2] == "token")
}

// ownKey reports whether a variable holds a key that eternego itself uses, for any persona.
func ownKey(variable string) bool {
	service, isAPIKey := strings.CutSuffix(variable, "_API_KEY")
	first, _, _ := strings.Cut(variable, "_")
	return isAPIKey && isService(service) || first == "PROVIDERS" || first == "CHANNELS" || first == "PLUGINS" ||
		slices.ContainsFunc([]string{"_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "ETERNEGO_TOKEN"},
			func(part string) bool { return strings.Contains(variable, part) })
}

// lendable compares by key, since several names lead to one variable, and on some systems to one file.
func lendable(name string, kept []string) bool {
	variable := key(name)
	return !ownKey(variable) && !strings.HasPrefix(variable, offered) && !strings.HasPrefix(variable, "AWS_") &&
		!slices.ContainsFunc(kept, func(each string) bool { return slices.Contains(variables(each), variable) })
}
