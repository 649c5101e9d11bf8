package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"eternego/home/disk"
)

const (
	maxUpload = 64 << 30
	maxParts  = 1000
	maxField  = 8 << 10
)

// Upload is a multipart form. Its files go straight to disk inside the root, never to memory or the shared temp folder.
type Upload struct{ request *http.Request }

// Resolve is how huma hands over the request.
func (u *Upload) Resolve(ctx huma.Context) []error {
	u.request, _ = humago.Unwrap(ctx)
	return nil
}

// form is a received Upload.
type form struct {
	folder disk.Folder
	files  []string
	fields map[string]string
}

// receive stores the upload, calls use, and deletes it again.
func (u *Upload) receive(root disk.Folder, use func(form) error) error {
	unreadable := func(cause error) error {
		return &Problem{fmt.Sprintf("the upload could not be read (%v); send it as multipart/form-data, at most 64 GiB in %d parts", cause, maxParts), http.StatusBadRequest}
	}
	u.request.Body = http.MaxBytesReader(nil, u.request.Body, maxUpload)
	parts, err := u.request.MultipartReader()
	if err != nil {
		return unreadable(err)
	}
	f := form{folder: root.Sub(disk.PartialName()), fields: map[string]string{}}
	defer os.RemoveAll(string(f.folder)) //nolint:errcheck // or else the next owner of the root sweeps it
	for n := range maxParts {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return use(f)
		}
		if err != nil {
			return unreadable(err)
		}
		if part.FileName() == "" {
			value, err := io.ReadAll(io.LimitReader(part, maxField))
			if f.fields[part.FormName()] = string(value); err != nil {
				return unreadable(err)
			}
			continue
		}
		name := filepath.Base(part.FileName())
		if _, free := os.Lstat(f.folder.Path(name)); free == nil || !filepath.IsLocal(name) {
			name = fmt.Sprint("file-", n)
		}
		err = f.folder.Fill(name, func(file *os.File) error {
			_, err := io.Copy(file, part)
			return err
		})
		if err != nil {
			return fmt.Errorf("the upload could not be stored (%w); free some disk space and try again", err)
		}
		f.files = append(f.files, f.folder.Path(name))
	}
	return unreadable(errors.New("too many parts"))
}

// describeForm documents the fields of a route that takes an Upload; file is the one with files.
func (r *routes) describeForm(path, file string, fields ...string) {
	schema := &huma.Schema{Type: "object", Required: []string{file}, Properties: map[string]*huma.Schema{file: {Type: "string", Format: "binary"}}}
	for _, field := range fields {
		schema.Properties[field] = &huma.Schema{Type: "string"}
	}
	r.api.OpenAPI().Paths[path].Post.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: schema}}}
}
