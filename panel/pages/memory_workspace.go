package pages

import (
	"encoding/base64"
	"html/template"
	"io"
	"net/url"
	"path"
	"strings"

	"eternego/home"
	"eternego/home/disk"
	"eternego/organs/media"
	"eternego/panel/api"
	"eternego/persona"
)

const (
	entriesAtOnce  = 50
	mediaAtOnce    = 24
	longestPreview = 100_000 // bytes
)

// playable is a file as a page shows it.
type playable struct {
	persona.Media
	URL string
}

// As names the element that browsers can show the file in, if there is one.
func (f playable) As() string {
	switch kind, _, _ := strings.Cut(f.Type, "/"); {
	case f.Type == "image/tiff" || f.Type == "image/heic":
		return ""
	case media.IsPicture(f.Type) || media.IsSound(f.Type):
		return kind
	}
	return ""
}

// Ending is the extension of its name, in capitals.
func (f playable) Ending() string {
	if ending := path.Ext(f.Name); len(ending) > 1 && len(ending) < 7 {
		return strings.ToUpper(ending[1:])
	}
	return "File"
}

// Label is the name of a file of her media without the digest that keeps it apart.
func (f playable) Label() string {
	stem := strings.TrimSuffix(f.Name, path.Ext(f.Name))
	if at := len(stem) - len("-3fa91c07be"); at > 0 && stem[at] == '-' && strings.Trim(stem[at+1:], "0123456789abcdef") == "" {
		return stem[:at] + path.Ext(f.Name)
	}
	return f.Name
}

type galleryView struct {
	Files   []playable
	Stretch stretch
}

func viewGallery(p *persona.Persona, query url.Values) (view galleryView, err error) {
	var all []persona.Media
	view.Stretch, err = pageOf(query, mediaAtOnce, func(offset int) (total int, err error) {
		all, total, err = p.AllMedia(offset, mediaAtOnce)
		return total, err
	})
	for _, each := range all {
		view.Files = append(view.Files, playable{each, api.MediaURL(p.ID(), each.Name)})
	}
	return view, err
}

type workspaceView struct {
	persona.WorkspaceEntry
	id    string
	Trail []persona.WorkspaceEntry // from below the top down to it

	Entries []persona.WorkspaceEntry
	Stretch stretch
	Find    string

	File    playable
	Text    string
	Cut     bool
	Drawing template.URL // an SVG, which as the source of an image runs and loads nothing
}

// URL is the route of a path of her workspace.
func (v workspaceView) URL(path string) string { return api.WorkspaceURL(v.id, path) }

// Parent is the path of the folder that holds it.
func (v workspaceView) Parent() string { return path.Dir(v.Path) }

// Most is the bytes that an upload may hold.
func (workspaceView) Most() int { return home.MaxMedia }

func viewWorkspace(p *persona.Persona, query url.Values) (view workspaceView, err error) {
	view.id, view.Find = p.ID(), query.Get("find")
	if view.WorkspaceEntry, err = p.WorkspaceEntry(query.Get("path")); err != nil {
		return view, err
	}
	for at := view.Path; at != "."; at = path.Dir(at) {
		view.Trail = append([]persona.WorkspaceEntry{{Path: at}}, view.Trail...)
	}
	if view.Kind != persona.IsFolder {
		err = view.preview(p)
		return view, err
	}
	view.Stretch, err = pageOf(query, entriesAtOnce, func(offset int) (total int, err error) {
		view.Entries, total, err = p.Workspace(view.Path, view.Find, offset, entriesAtOnce)
		return total, err
	})
	return view, err
}

func (v *workspaceView) preview(p *persona.Persona) error {
	file, found, err := p.OpenWorkspace(v.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if v.File = (playable{found, v.URL(v.Path)}); found.Type != media.Text {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(file, longestPreview))
	if v.Text, v.Cut = disk.Text(data), found.Size > longestPreview; v.File.Ending() == "SVG" && !v.Cut {
		v.Drawing = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(data))
	}
	return err
}
