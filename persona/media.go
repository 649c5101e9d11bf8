package persona

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"eternego/cycle"
	"eternego/home"
	"eternego/home/life"
	"eternego/organs/media"
)

// MaxFiles is how many files may go with one message.
const MaxFiles = 20

// Media is one file of her media.
type Media struct {
	Name, Type string
	Size       int64
	Time       time.Time
}

// Keep puts a file among her media, and returns the name by which Words can bring it. When it returns the
// file is on disk. It is fresh unless the same one was there, and so may belong to an earlier message.
func (p *Persona) Keep(name string, content io.Reader) (kept string, fresh bool, err error) {
	if !p.running() {
		return "", false, p.notRunning()
	}
	file, fresh, err := cycle.Keep(p.home, name, content)
	if errors.Is(err, home.ErrTooLarge) {
		return "", false, invalid(err)
	} else if _, ours := errors.AsType[*fs.PathError](err); ours {
		return "", false, fmt.Errorf("the file could not be kept (%w); free some disk space and send it again", err)
	} else if err != nil {
		return "", false, refuse(ErrInvalid, "the file did not arrive whole (%v); send it again", err)
	}
	return file.Name, fresh, nil
}

// OpenMedia returns a file of her media, which the caller closes.
func (p *Persona) OpenMedia(name string) (*os.File, Media, error) {
	file, info, err := p.home.OpenMedia(name)
	if err != nil {
		return nil, Media{}, refuse(ErrNotFound, "she has no file called %.120q; upload it, and use the name that comes back", name)
	}
	return file, Media{name, media.TypeOf(file), info.Size(), info.ModTime()}, nil
}

// Describe returns what a file of her media is.
func (p *Persona) Describe(name string) (Media, error) {
	file, found, err := p.OpenMedia(name)
	if err == nil {
		err = file.Close()
	}
	return found, err
}

// AllMedia returns up to limit of her files, newest first, after skipping offset, and how many there are.
func (p *Persona) AllMedia(offset, limit int) (page []Media, total int, err error) {
	all, err := p.gallery.newestFirst(p.home.Media())
	for _, file := range window(all, offset, limit) {
		if found, gone := p.Describe(file.name); gone == nil {
			page = append(page, found)
		}
	}
	return page, len(all), err
}

// DeleteMedia removes a file. The message that it came with, and its report, stay.
func (p *Persona) DeleteMedia(name string) error {
	if _, err := p.Describe(name); err != nil {
		return err
	}
	defer p.gallery.drop(name)
	return p.home.Media().Remove(name)
}

// files returns what words bring with them.
func (p *Persona) files(words *Words) (files []life.File, err error) {
	for _, name := range words.Files {
		found, err := p.Describe(name)
		switch {
		case err != nil:
			return nil, refuse(ErrInvalid, "%v", err)
		case words.Voice && !media.IsSound(found.Type):
			return nil, refuse(ErrInvalid, "that is not a recording (it is %s); send WAV, MP3, Ogg, FLAC, M4A or WebM", found.Type)
		}
		if file := (life.File{Name: name, Type: found.Type, Voice: words.Voice}); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, nil
}

// hearOut has a voice note written down at once, whatever she is busy with. If that is cut off, her turn does it.
func (p *Persona) hearOut(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r, th := p.run, p.threads[name]
	if r == nil || th == nil {
		return
	}
	th.holders++
	r.all.Go(func() {
		defer p.release(th)
		err := cycle.Contain(p.log, func() error { return p.cycle.HearOut(r.ctx, name, &th.brake) })
		if err != nil && r.ctx.Err() == nil {
			p.log.Warn("a voice note was not written down", "thread", name, "cause", err)
		}
	})
}
