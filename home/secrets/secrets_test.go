package secrets

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"eternego/home/disk"
	"eternego/home/hometest"
)

var must = hometest.Must

func newStore(t testing.TB) *Store {
	for name := range environment() {
		t.Setenv(name, "")
	}
	root := disk.Folder(t.TempDir())
	return &Store{Own: root.Sub("hers"), Shared: root.Sub("secrets"), Sources: &Sources{Root: root}}
}

func writeDotEnv(t testing.TB, s *Store, text string) {
	must(t, s.Sources.Root.Write(".env", []byte(text)))
}

func wantValue(t *testing.T, s *Store, name, want string) {
	t.Helper()
	if got, err := s.Resolve(Ref(name)); got != want || err != nil {
		t.Errorf("%s = %q, %v; want %q", name, got, err, want)
	}
}

// awsStandIn keeps its secrets in files beside it, and refuses in the aws command's words.
const awsStandIn = `#!/bin/sh
here=$(dirname "$0"); echo "$*" >> "$here/calls"; env > "$here/env"
refuse() { printf '\n%s\n' "$2" >&2; exit "$1"; }
[ "$1" = secretsmanager ] || refuse 252 "aws: error: argument command: Invalid choice"
operation=$2; shift 2; region=$AWS_REGION
while [ $# -gt 0 ]; do
  case $1 in
    --secret-id=?*) id=${1#*=} ;; --region=?*) region=${1#*=} ;; --output=json) json=1 ;; --filters) shift ;;
    *) refuse 252 "Unknown options: $1" ;;
  esac; shift
done
[ -n "$region" ] || refuse 253 'You must specify a region. You can also configure your region by running "aws configure".'
[ -n "$AWS_ACCESS_KEY_ID" ] || refuse 253 'Unable to locate credentials. You can configure credentials by running "aws configure".'
[ -n "$json" ] || { echo "a table"; exit; }
case $operation in
  list-secrets) cd "$here/$region"; printf '{"SecretList": [%s]}' "$(find * -type f | sed 's/.*/{"Name": "&"}/' | paste -s -d, -)" ;;
  get-secret-value)
    [ -n "$id" ] || refuse 252 "aws: error: the following arguments are required: --secret-id"
    case $id in */denied) refuse 254 "An error occurred (AccessDeniedException) when calling the GetSecretValue operation: not authorized" ;; esac
    [ -f "$here/$region/$id" ] || refuse 254 "An error occurred (ResourceNotFoundException) when calling the GetSecretValue operation: Secrets Manager can't find the specified secret."
    printf '{"Name": "%s", "SecretString": "%s"}' "$id" "$(cat "$here/$region/$id")" ;;
  *) refuse 252 "aws: error: argument operation: Invalid choice" ;;
esac
`

// withAWS returns the folder of the stand-in, whose secrets lie in north/eternego.
func withAWS(t *testing.T, s *Store) disk.Folder {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "aws"), []byte(awsStandIn), 0o700))
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	t.Setenv("AWS_ACCESS_KEY_ID", "dummy")
	s.Sources.AWS = func() AWS { return AWS{Enabled: true, Region: "north"} }
	return disk.Folder(folder)
}

func TestTheFirstSourceThatHasItAnswers(t *testing.T) {
	const name = "providers/anthropic/apiKey"
	s := newStore(t)
	aws := withAWS(t, s)
	if _, err := s.Resolve(Ref(name)); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), name) {
		t.Errorf("with no source: %v", err)
	}
	for _, source := range []struct {
		value string
		add   func(string)
	}{
		{"the installation's", func(v string) { must(t, s.Shared.Write(name, []byte(v+"\r\n"))) }},
		{"her own", func(v string) { must(t, s.Own.Write(name, []byte(v))) }},
		{"from AWS", func(v string) { must(t, aws.Write("north/eternego/"+name, []byte(v))); s.Sources.Reload() }},
		{"the usual variable", func(v string) { t.Setenv("ANTHROPIC_API_KEY", v) }},
		{"its own variable", func(v string) { t.Setenv("PROVIDERS_ANTHROPIC_APIKEY", v) }},
		{"from the file", func(v string) { writeDotEnv(t, s, "ANTHROPIC_API_KEY="+v) }},
		{"from the edited file", func(v string) { writeDotEnv(t, s, "ANTHROPIC_API_KEY="+v) }},
	} {
		source.add(source.value)
		wantValue(t, s, name, source.value)
		if got := s.Scrub("<" + source.value + ">"); got != "<[secret]>" {
			t.Errorf("%s is scrubbed to %s", source.value, got)
		}
	}
}

func TestUsualVariables(t *testing.T) {
	s := newStore(t)
	for name, variable := range map[string]string{
		"providers/openai-compatible/apiKey": "OPENAI_COMPATIBLE_API_KEY", "providers/gemini/apiKey": "GOOGLE_API_KEY", "providers/azure/apiKey": "AZURE_OPENAI_API_KEY",
		"channels/telegram/default/botToken": "TELEGRAM_BOT_TOKEN", "channels/discord/work/botToken": "DISCORD_BOT_TOKEN_WORK",
		"channels/slack/default/appToken": "SLACK_APP_TOKEN", "channels/slack/default/signingSecret": "SLACK_SIGNING_SECRET", "my/own.key": "MY_OWN_KEY",
	} {
		t.Setenv(variable, "value of "+name)
		wantValue(t, s, name, "value of "+name)
	}
}

func TestAKeySavedWithHerStaysHers(t *testing.T) {
	s := newStore(t)
	aws := withAWS(t, s)
	writeDotEnv(t, s, "PROVIDERS_THINKING_APIKEY=other\nTHINKING_API_KEY=other\nTELEGRAM_BOT_TOKEN=other")
	for _, name := range []string{"providers/thinking/apiKey", "channels/telegram/token", "providers/eye/apiKey"} {
		must(t, s.Own.Write(name, []byte("hers")))
		wantValue(t, s, name, "hers")
	}
	if calls, _ := aws.ReadText("calls"); calls != "" {
		t.Errorf("aws was run: %s", calls)
	}
}

func TestAWSIsAskedOnceUntilAReload(t *testing.T) {
	s := newStore(t)
	aws := withAWS(t, s)
	t.Setenv("OPENAI_API_KEY", "not for the aws command")
	must(t, aws.Write("north/eternego/a/b", []byte("first value")))
	must(t, aws.Write("north/other/c", []byte("beyond the prefix")))
	must(t, s.Shared.Write("filed", []byte("in a file")))
	var crowd sync.WaitGroup
	for range 8 {
		crowd.Go(func() { wantValue(t, s, "a/b", "first value"); wantValue(t, s, "filed", "in a file") })
	}
	crowd.Wait()
	must(t, aws.Write("north/eternego/a/b", []byte("second value")))
	wantValue(t, s, "a/b", "first value")
	if calls, _ := aws.ReadText("calls"); strings.Count(calls, "\n") != 2 {
		t.Errorf("the calls:\n%s", calls)
	}
	if env, _ := aws.ReadText("env"); strings.Contains(env, "not for the aws") {
		t.Error("the aws command saw another key")
	}
	s.Sources.Reload()
	wantValue(t, s, "a/b", "second value")
	if got := s.Scrub("first value, second value"); got != "[secret], [secret]" {
		t.Errorf("scrubbed = %s", got)
	}
	if all, err := s.List(nil); err != nil || fmt.Sprint(all) != "[{a/b aws  true} {filed installation  true} {OPENAI_API_KEY environment mand false}]" {
		t.Errorf("the list = %v, %v", all, err)
	}
}

func TestAnAWSFailureDoesNotFallThrough(t *testing.T) {
	s := newStore(t)
	withAWS(t, s)
	must(t, s.Shared.Write("denied", []byte("stale")))
	fails := func(cause string) {
		t.Helper()
		s.Sources.Reload()
		if value, err := s.Resolve(Ref("denied")); !errors.Is(err, ErrAWS) || !strings.Contains(err.Error(), cause) || value != "" {
			t.Errorf("got %q, %v; want %s", value, err, cause)
		}
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	fails("Unable to locate credentials")
	writeDotEnv(t, s, "AWS_ACCESS_KEY_ID=dummy")
	fails("AccessDeniedException")
	t.Setenv("PATH", t.TempDir())
	fails("not on the daemon's PATH")
}

func TestWhatIsNeverLent(t *testing.T) {
	s := newStore(t)
	t.Setenv("SOME_PASSWORD", "of the person's")
	t.Setenv("ETERNEGO_SECRET_OFFERED", "lent-value")
	t.Setenv("ETERNEGO_SECRET_OPENAI_API_KEY", "a key")
	writeDotEnv(t, s, "OPENAI_API_KEY=a key\nTELEGRAM_BOT_TOKEN_WORK=a key\nMY_MIND=a key\nODD_API_KEY=a key\nAWS_SECRET_ACCESS_KEY=a key\nWEATHER_API_KEY=lent-value")
	for _, name := range []string{"providers/thinking/apiKey", "channels/telegram/token", "my/mind", "x/y"} {
		must(t, s.Own.Write(name, []byte("a key")))
	}
	must(t, s.Own.Write("pin", []byte("123")))
	must(t, s.Shared.Write("path", []byte("lent-value")))
	kept := []string{"my/mind", "providers/odd/apiKey"}
	for name := range strings.FieldsSeq(`some/password SOME_PASSWORD home openai/api/key OPENAI_API_KEY providers/openai/apiKey providers/thinking/apiKey Providers/Thinking/apikey
		./providers/thinking/apiKey x/../providers/thinking/apiKey ../.env channels/telegram/token telegram/bot/token/work my/mind MY_MIND my-mind odd/api/key
		aws/secret/access/key eternego/secret/openai/api/key x pin`) {
		if value, err := s.Lend(name, kept); err == nil || value != "" {
			t.Errorf("%s was lent: %q", name, value)
		}
	}
	for _, name := range []string{"offered", "WEATHER_API_KEY", "weather/api/key", "path"} {
		if value, err := s.Lend(name, kept); value != "lent-value" {
			t.Errorf("%s = %q, %v", name, value, err)
		}
	}
	all, _ := s.List(kept)
	var names []string
	for _, entry := range all {
		if entry.Lendable {
			names = append(names, entry.Name)
		}
	}
	if want := []string{"OFFERED", "path", "pin", "WEATHER_API_KEY", "x/y"}; !slices.Equal(names, want) {
		t.Errorf("she is shown %v, want %v", names, want)
	}
}

func TestDotEnvAsPeopleSaveIt(t *testing.T) {
	const plain = "# keys\n\nexport A=pa$SWORD#1 # a note\nb = \"two words\"\nEMPTY= # later\nthis is a mistake\nC='-----BEGIN\nabc\n-----END'\nD=\"open\nset E=1\nG=caf\uFFFD\nF=last"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	for _, text := range []string{plain, "\uFEFF" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), wide} {
		s := newStore(t)
		writeDotEnv(t, s, text)
		if got := fmt.Sprintf("%q", s.Sources.dotEnv().values); got != `map["A":"pa$SWORD#1" "B":"two words" "C":"-----BEGIN\nabc\n-----END" "F":"last"]` {
			t.Errorf("the values = %s", got)
		}
		if _, err := s.Resolve(Ref("d")); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "line 6 of") || strings.Contains(err.Error(), "a mistake") {
			t.Errorf("a missing secret gave %v", err)
		}
	}
}

func FuzzDotEnv(f *testing.F) {
	f.Add("A='x\ny'\nB=\"\nC")
	f.Fuzz(func(t *testing.T, text string) {
		if file := parseDotEnv(".env", "FIRST=kept\n"+text); file.values["FIRST"] == "" {
			t.Errorf("an earlier line was lost: %v", file)
		}
	})
}

func TestScrubKnowsEncodedForms(t *testing.T) {
	s := newStore(t)
	value := "sk-A/b+c d?e&f=<é>\"" + strings.Repeat("0123456789~", 9)
	must(t, s.Own.Write("k", []byte(value)))
	quoted, _ := json.Marshal(value)
	encoded := base64.StdEncoding.EncodeToString([]byte(value + "\n"))
	texts := []string{value, url.QueryEscape(value), url.PathEscape(value), string(quoted), encoded[:76] + "\r\n" + encoded[76:]}
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		texts = append(texts, base64.StdEncoding.EncodeToString([]byte(user+value+"!")), base64.RawURLEncoding.EncodeToString([]byte(user+value)))
	}
	for _, text := range texts {
		if got := s.Scrub("before\n" + text + "\nafter"); !strings.HasPrefix(got, "before\n") || !strings.HasSuffix(got, "\nafter") || len(got) > len("before after [secret]")+12 {
			t.Errorf("%s is scrubbed to %q", text, got)
		}
	}
}

func TestAnOrdinaryWordIsHiddenOnceItIsLent(t *testing.T) {
	s := newStore(t)
	must(t, s.Own.Write("providers/thinking/apiKey", []byte("ollama")))
	must(t, s.Own.Write("door", []byte("sesame")))
	_, err := s.Lend("door", nil)
	must(t, err)
	if got := s.Scrub("ollama sesamesesame"); got != "ollama [secret][secret]" {
		t.Errorf("scrubbed = %s", got)
	}
}

func FuzzHide(f *testing.F) {
	f.Add("one\n", "Key-0123\n456", "\ntwo")
	f.Fuzz(func(t *testing.T, before, value, after string) {
		flat := unbroken(value)
		if len(flat) < 10 || strings.ContainsAny(value, "[]") || placeholder.MatchString(value) {
			t.Skip()
		}
		if got := Hide(before+value+after, value); strings.Contains(unbroken(got), flat) {
			t.Errorf("%q is left in %q", value, got)
		}
	})
}

func TestTail(t *testing.T) {
	for value, want := range map[string]string{"": "", "fifteen-letters": "", "sixteen-letters!\n": "ers!", "éééééééééé": ""} {
		if got := Tail(value); got != want {
			t.Errorf("Tail(%q) = %q, want %q", value, got, want)
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	s := newStore(b)
	writeDotEnv(b, s, "ANTHROPIC_API_KEY=from-the-file")
	must(b, s.Own.Write("providers/thinking/apiKey", []byte("her own")))
	for _, name := range []string{"thinking", "anthropic"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.Resolve(Ref("providers/" + name + "/apiKey"))
				must(b, err)
			}
		})
	}
}
