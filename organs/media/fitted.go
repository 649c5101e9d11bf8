package media

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"eternego/organs"
)

// Fitted returns an organ that takes any picture or recording that this package can make fit.
// What cannot be made to fit is a fault of the kind ErrUnfit. A request with no media passes untouched.
func Fitted(organ organs.Organ, confine Confine) organs.Organ { return fitted{organ, confine} }

// Confine starts a program that needs to read only one file, and returns what ends all that is left of it.
type Confine func(program *exec.Cmd, file string) (end func(), err error)

type fitted struct {
	organs.Organ
	confine Confine
}

// ErrUnfit is the fault of a file, and not of the model that it was meant for.
var ErrUnfit = fmt.Errorf("%w: a file that cannot be fitted", organs.ErrUnable)

func unfit(format string, args ...any) error {
	return &organs.Fault{Kind: ErrUnfit, Sentence: fmt.Sprintf(format, args...)}
}

func (f fitted) Ask(ctx context.Context, request organs.Request, hear func(organs.Delta)) (_ organs.Reply, err error) {
	switch {
	case len(request.Messages) == 0:
	case request.Job == organs.Listen:
		return f.listen(ctx, request, hear)
	case slices.ContainsFunc(request.Messages, func(m organs.Message) bool { return len(m.Media) > 0 }):
		request.Messages = slices.Clone(request.Messages)
		for i := range request.Messages {
			pictures := slices.Clone(request.Messages[i].Media)
			for j := range pictures {
				if pictures[j], err = f.fitPicture(ctx, pictures[j].Data); err != nil {
					return organs.Reply{}, err
				}
			}
			request.Messages[i].Media = pictures
		}
	}
	return f.Organ.Ask(ctx, request, hear)
}

func addUp(total *organs.Reply, part organs.Reply) {
	total.Cut = total.Cut || part.Cut
	total.Usage = organs.Sum(total.Usage, part.Usage)
}

// errEnough ends a recording that is longer than she listens.
var errEnough = errors.New("enough")

// listen has a recording heard a part at a time. Its reply is Cut if some of it was left out.
func (f fitted) listen(ctx context.Context, request organs.Request, hear func(organs.Delta)) (total organs.Reply, err error) {
	asked := request.Messages[len(request.Messages)-1]
	var heard []string
	ask := func(piece organs.Media) error {
		if len(heard) == maxPieces {
			return errEnough
		}
		request.Messages = []organs.Message{{Role: organs.User, Text: asked.Text, Media: []organs.Media{piece}}}
		reply, err := f.Organ.Ask(ctx, request, organs.Unheard)
		if addUp(&total, reply); err == nil {
			heard = append(heard, strings.TrimSpace(reply.Text))
		}
		return err
	}
	for _, sound := range asked.Media {
		err := f.pieces(ctx, sound.Data, func(piece organs.Media) error {
			err := ask(piece)
			// Some local servers read nothing but WAV.
			if piece.Type != typeWAV && (errors.Is(err, organs.ErrRejected) || errors.Is(err, organs.ErrUnable)) && findFFmpeg() != "" {
				return f.decoded(ctx, piece, func(plain organs.Media, _ bool) error { return ask(plain) })
			}
			return err
		})
		if errors.Is(err, errEnough) {
			total.Cut = true
		} else if err != nil {
			return total, err
		}
	}
	total.Text = strings.TrimSpace(strings.Join(heard, "\n"))
	hear(organs.Delta{Text: total.Text})
	return total, nil
}
