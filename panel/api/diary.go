package api

import (
	"context"
	"mime"
	"net/http"
	"reflect"
	"strings"
	"time"

	"eternego/diary"
	"eternego/home"
	"eternego/persona"
)

// Restored is a persona who has come back.
type Restored struct {
	Persona Persona   `json:"persona"`
	Night   time.Time `json:"night"`
	Notes   []string  `json:"notes,omitempty"`
}

// Diary is her diary's folder and entries, oldest first.
type Diary struct {
	Folder  string        `json:"folder"`
	Entries []diary.Entry `json:"entries"`
}

// Phrase is a recovery phrase.
type Phrase struct {
	RecoveryPhrase string `json:"recovery_phrase"`
	Warning        string `json:"warning,omitempty"`
}

// Confirmed says what went wrong with the copy of her diary, if anything did.
type Confirmed struct {
	Warning string `json:"warning,omitempty"`
}

// Offering is asked for by a caller that will say when it has shown her words.
type Offering struct {
	Offer bool `query:"offer" doc:"Until /diary/confirm, her status says that the words may not be saved, and earlier ones still open her new entries."`
}

type offering[T any] struct {
	Offering
	Body T
}

func (r *routes) diary() {
	handle(r, "POST /api/persona/migrate", "Restore a persona from her diary's files", r.restore)
	fields := []string{"phrase", "id", "replace", "night", "model", "provider", "url", "api_key", "telegram_token", "telegram_url", "discord_token", "discord_url"}
	for field := range reflect.TypeFor[OtherOrgans]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields = append(fields, name)
	}
	r.describeForm("/api/persona/migrate", "diary", fields...)
	hers(r, "GET /diary", "List her diary", func(_ context.Context, p *persona.Persona, _ *Who) (Diary, error) {
		folder, entries, err := p.Diary()
		return Diary{folder, entries}, err
	})
	hers(r, "POST /diary/write", "Write a diary entry now", func(ctx context.Context, p *persona.Persona, _ *Who) (diary.Entry, error) {
		return p.WriteDiary(ctx)
	})
	hers(r, "POST /diary/verify", "Read every entry to its end", func(ctx context.Context, p *persona.Persona, in *with[Phrase]) ([]diary.Verdict, error) {
		return p.VerifyDiary(ctx, in.Body.RecoveryPhrase)
	})
	type renewal struct {
		Who
		Offering
	}
	hers(r, "POST /diary/new-phrase", "Replace her recovery phrase", func(ctx context.Context, p *persona.Persona, in *renewal) (Phrase, error) {
		renew := p.NewPhrase
		if in.Offer {
			renew = p.OfferPhrase
		}
		phrase, warning, err := renew(ctx)
		return Phrase{string(phrase), warning}, err
	})
	hers(r, "POST /diary/confirm", "Say that the words which were offered are saved", func(ctx context.Context, p *persona.Persona, in *with[Phrase]) (Confirmed, error) {
		warning, err := p.ConfirmPhrase(ctx, in.Body.RecoveryPhrase)
		return Confirmed{warning}, err
	})
	type export struct {
		Who
		Workspace bool `query:"workspace"`
	}
	hersRaw(r, "GET /export", "Download her as one full diary entry", func(ctx context.Context, p *persona.Persona, in *export, w http.ResponseWriter) error {
		return p.Export(ctx, in.Workspace, download{w, p.Name() + time.Now().Format("-2006-01-02.age")})
	})
}

// download becomes a file to save at its first byte, so that a failure before that is still an error.
type download struct {
	w    http.ResponseWriter
	name string
}

func (d download) Write(p []byte) (int, error) {
	if header := d.w.Header(); header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/octet-stream")
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
	}
	// Her nightly entry waits for an export, so one that nobody reads must end.
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(time.Minute))
	return d.w.Write(p)
}

func (r *routes) restore(ctx context.Context, in *Upload) (out Restored, err error) {
	err = in.receive(r.Roster.Root.Folder, func(f form) error {
		if len(f.files) == 0 {
			return &Problem{"no diary came with the request; send her diary's files in the field diary", http.StatusBadRequest}
		}
		back := persona.Return{
			Path: string(f.folder), Phrase: f.fields["phrase"], ID: f.fields["id"], Day: f.fields["night"], Replace: f.fields["replace"] == "true",
			Organs: otherOrgans(f.fields), Channels: channelWishes(f.fields),
		}
		if mind := (persona.Model{Name: f.fields["model"], Provider: f.fields["provider"], URL: f.fields["url"], Key: f.fields["api_key"]}); mind != (persona.Model{}) {
			back.Organs[home.Thinking] = &mind
		}
		restored, err := r.Roster.Restore(ctx, back)
		if err == nil {
			out = Restored{describe(restored.Status()), restored.Night, restored.Notes}
		}
		return err
	})
	return out, err
}
