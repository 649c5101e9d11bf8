package pages

import (
	"cmp"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"eternego/home/disk"
	"eternego/organs/media"
	"eternego/persona"
	"eternego/persona/board"
)

type artifactView struct {
	board.Artifact
	Name      string
	Who, When string
	Inside    bool   // it lies in the project's folder
	Link      string // if it is on the web

	File    persona.Media
	Missing template.HTML // why it cannot be shown
	Picture bool
	Text    string
	Prose   bool // the text is Markdown
	Partly  bool
}

func (p *boardPage) artifactRow(a board.Artifact) artifactView {
	v := artifactView{Artifact: a, Name: a.Location, Who: signer(a.By), When: when(a.Time, p.Zone)}
	if name, inside := persona.ArtifactPath(p.Project.Folder, a.Location); inside {
		v.Name, v.Inside = filepath.ToSlash(name), a.Action != "deleted"
	} else if address, err := url.Parse(a.Location); err == nil && address.Host != "" && slices.Contains([]string{"http", "https"}, address.Scheme) {
		v.Link = a.Location
	}
	return v
}

func (p *boardPage) artifacts() (any, error) {
	return fetchLeaf(p.request, func(offset, limit int) ([]board.Artifact, error) {
		return p.board.ProjectArtifacts(p.you, p.Project.ID, offset, limit)
	}, p.artifactRow)
}

// artifact shows a file as it is now: a picture, or the start of a text, which stays text whatever it holds.
func (p *boardPage) artifact() (any, error) {
	artifact, err := p.board.Artifact(p.you, p.number)
	if err != nil {
		return nil, err
	}
	if err := p.enter(artifact.Project); err != nil {
		return nil, err
	}
	v := p.artifactRow(artifact)
	p.Title = cmp.Or(v.Title, v.Name)
	if err := v.read(p.roster); err != nil {
		v.Missing = reasonOf(err.Error())
	}
	return v, nil
}

func (v *artifactView) read(roster *persona.Roster) error {
	file, found, err := roster.OpenArtifact(v.ID)
	if err != nil {
		return err
	}
	defer file.Close()
	if v.File, v.Picture = found, shownAs(found.Type) == "picture"; found.Type != media.Text {
		return nil
	}
	start, err := io.ReadAll(io.LimitReader(file, maxMarkdown))
	v.Text, v.Partly = disk.Text(start), found.Size > maxMarkdown
	v.Prose = slices.Contains([]string{".md", ".markdown"}, strings.ToLower(filepath.Ext(found.Name)))
	return err
}
