package providers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"time"

	"eternego/organs"
	"eternego/organs/aloud"
	"eternego/organs/compatible"
	"eternego/organs/ollama"
)

const (
	listPatience = 10 * time.Second
	leastPicture = 24 // tokens; the test's costs 64 or more where it is looked at

	// With fewer parameters, a model calls a tool when it is told to, and in talk mostly claims that it has.
	smallModel = 3.5e9
)

// Test asks a model to call a tool. It fails if the model cannot be reached, is
// unknown or refuses the key; one that is only small, or calls no tool, gets a warning. The
// config that it returns holds what was learned about the model.
func Test(ctx context.Context, config organs.Config) (tested organs.Config, warning string, err error) {
	config, provider, err := open(config)
	if err != nil {
		return config, "", err
	}
	listing, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	models, _ := provider.Models(listing) // not every server lists its models; the call below decides
	small := false
	for _, model := range models {
		if organs.SameModel(model.Name, config.Model) {
			config.Window, small = cmp.Or(config.Window, model.Window), model.Parameters > 0 && model.Parameters < smallModel
		}
	}
	request := organs.Say("You are being tested. Use the tool.", `Call the tool ping with the word "hello".`)
	request.Once, request.MaxTokens = true, 1024
	request.Tools = []organs.Tool{{
		Name: "ping", Description: "Sends a word.",
		Schema: []byte(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
	}}
	reply, err := organs.Equip(provider, config).Ask(ctx, request, organs.Unheard)
	switch {
	case errors.Is(err, organs.ErrUnknownModel):
		return config, "", config.UnknownModel(models)
	case err != nil:
		return config, "", err
	}
	if base := perhapsOllama(config); base != nil && config.Window == 0 {
		asking, cancel := context.WithTimeout(ctx, listPatience)
		defer cancel()
		config.Window = cmp.Or(ollama.Loaded(asking, config, base), compatible.Loaded(asking, config, base))
	}
	called := len(reply.Calls) > 0
	small = small && (config.Provider == "ollama" || config.Provider == "openai-compatible") // on its other APIs, llama.cpp holds to no schema
	// Some servers take tools without a word and never show them to the model.
	if constrained := config; !called || small && !config.BySchema {
		constrained.BySchema = true
		if reply, err := organs.Equip(provider, constrained).Ask(ctx, request, organs.Unheard); err == nil && len(reply.Calls) > 0 {
			if small {
				warning = config.Model + " is a small model, so expect her to misunderstand, and to fail many plain tasks; a larger one will do better"
			}
			return constrained, warning, nil
		}
	}
	if called {
		return config, "", nil
	}
	return config, fmt.Sprintf("%s answered but did not call a tool when asked to, so she may talk well and do little; a larger model will do better", config.Model), nil
}

// TestJob fails unless the model does a job, at the least cost that shows it: a small picture, a second of
// silence, one word. A model that draws is only looked for in the list. With pictures, Think is an Eye's job.
func TestJob(ctx context.Context, config organs.Config, job organs.Job, pictures bool) error {
	config, provider, err := open(config)
	if err != nil {
		return err
	}
	request := organs.Say("You are being tested.", "Hello.")
	request.Job, request.Once, request.MaxTokens = job, true, 16
	switch task := &request.Messages[0]; {
	case !Offers(config, job):
		return config.Unable(job)
	case job == organs.Draw:
		return listed(ctx, config, provider)
	case job == organs.Listen:
		const rate = 16_000
		task.Text, task.Media = "", []organs.Media{{Type: "audio/wav", Data: aloud.WAV(make([]byte, 2*rate), rate)}}
	case job == organs.Think && pictures:
		task.Text, task.Media = "Which two colours are in this picture? Answer with two words.", []organs.Media{twoColours()}
	}
	organ := organs.Equip(provider, config)
	reply, err := organ.Ask(ctx, request, organs.Unheard)
	switch {
	case errors.Is(err, organs.ErrUnknownModel):
		return cmp.Or(listed(ctx, config, provider), err)
	case err != nil || job != organs.Think || !pictures || reply.Usage.Input == 0 || namesBoth(reply.Text):
		return err
	}
	// Some servers drop a picture without a word and let the model guess. Then it has cost next to no tokens.
	request.Messages[0].Media = nil
	without, err := organ.Ask(ctx, request, organs.Unheard)
	if err == nil && reply.Usage.Input < without.Usage.Input+leastPicture {
		return config.Blind()
	}
	return err
}

func namesBoth(answer string) bool {
	answer = strings.ToLower(answer)
	return strings.Contains(answer, "yellow") && strings.Contains(answer, "black") && !strings.Contains(answer, "blue") // a guess may list them all
}

func twoColours() organs.Media {
	picture := image.NewPaletted(image.Rect(0, 0, 256, 256), color.Palette{color.RGBA{R: 255, G: 255, A: 255}, color.Black})
	for i := range len(picture.Pix) / 2 {
		picture.Pix[i] = 1
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // a buffer takes it all
	return organs.Media{Type: "image/png", Data: file.Bytes()}
}

// listed fails if the server has a list of its models and the model is not in it, by its name or as an alias of a dated one.
func listed(ctx context.Context, config organs.Config, provider organs.Provider) error {
	listing, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	models, err := provider.Models(listing)
	if err != nil && listing.Err() != nil && ctx.Err() == nil {
		return config.Fault(organs.ErrPassing, "%s did not list its models within %v; look at that server, or correct the URL", config.URL, listPatience)
	}
	alias := strings.TrimSuffix(config.Model, "-latest")
	if len(models) > 0 && !slices.ContainsFunc(models, func(m organs.Model) bool {
		date, dated := strings.CutPrefix(m.Name, alias+"-")
		return organs.SameModel(m.Name, config.Model) || m.Name == alias || dated && len(date) >= 4 && strings.Trim(date, "0123456789-") == ""
	}) {
		return config.UnknownModel(models)
	}
	return err
}
