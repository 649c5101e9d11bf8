package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"eternego/home/disk"
	"eternego/persona"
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

// watched is a reader that remembers how it failed, whatever its readers make of that.
type watched struct {
	io.ReadCloser
	failure error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	w.failure = cmp.Or(w.failure, err)
	return n, err
}

// parts reads a form of at most limit bytes, has file take each of its files, and returns its other fields.
// Those named in long may be as long as a message.
func (u *Upload) parts(limit int64, long []string, file func(*multipart.Part) error) (map[string]string, error) {
	if u.request.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	body := &watched{ReadCloser: http.MaxBytesReader(nil, u.request.Body, limit)}
	u.request.Body = body
	fields, err := readForm(u.request, long, file)
	if _, large := errors.AsType[*http.MaxBytesError](body.failure); err != nil && large {
		return nil, tooLarge(limit)
	} else if err != nil && errors.Is(body.failure, os.ErrDeadlineExceeded) {
		return nil, &Problem{tooSlow, http.StatusRequestTimeout}
	}
	return fields, err
}

func unreadable(cause error) error {
	return &Problem{fmt.Sprintf("the upload could not be read (%v); send it whole, as multipart/form-data", cause), http.StatusBadRequest}
}

func readForm(request *http.Request, long []string, file func(*multipart.Part) error) (map[string]string, error) {
	parts, err := request.MultipartReader()
	if err != nil {
		return nil, unreadable(err)
	}
	fields := map[string]string{}
	for count := 0; ; count++ {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped one is a form that broke off
			return fields, nil
		case err != nil:
			return nil, unreadable(err)
		case count == maxParts:
			return nil, &Problem{"a form may have 1,000 parts; send fewer files at a time", http.StatusRequestEntityTooLarge}
		case part.FileName() != "":
			if err := file(part); err != nil {
				return nil, err
			}
			continue
		}
		most := int64(maxField)
		if slices.Contains(long, part.FormName()) {
			most = persona.MaxMessage
		}
		value, err := io.ReadAll(io.LimitReader(part, most+1))
		if fields[part.FormName()] = string(value); err != nil {
			return nil, unreadable(err)
		}
		if int64(len(value)) > most {
			return nil, &Problem{fmt.Sprintf("the field %.40q may hold %s; shorten it, or send it as a file", part.FormName(), inUnits(most)), http.StatusRequestEntityTooLarge}
		}
	}
}

// receive stores the upload, calls use, and deletes it again.
func (u *Upload) receive(root disk.Folder, use func(form) error) (err error) {
	f := form{folder: root.Sub(disk.PartialName())}
	defer os.RemoveAll(string(f.folder)) //nolint:errcheck // or else the next owner of the root sweeps it
	f.fields, err = u.parts(maxUpload, nil, func(part *multipart.Part) error {
		name := disk.Portable(filepath.Base(part.FileName()))
		if _, free := os.Lstat(f.folder.Path(name)); free == nil || !filepath.IsLocal(name) {
			name = fmt.Sprint("file-", len(f.files))
		}
		sent := &watched{ReadCloser: part}
		err := f.folder.Fill(name, func(file *os.File) error {
			_, err := io.Copy(file, sent)
			return err
		})
		if err != nil && errors.Is(err, sent.failure) {
			return unreadable(err)
		} else if err != nil {
			return fmt.Errorf("the upload could not be stored (%w); free some disk space and try again", err)
		}
		f.files = append(f.files, f.folder.Path(name))
		return nil
	})
	if err != nil {
		return err
	}
	return use(f)
}

// describeForm documents the fields of a route that takes an Upload; file is the one with files.
func (r *routes) describeForm(path, file string, fields ...string) {
	schema := &huma.Schema{Type: "object", Required: []string{file}, Properties: map[string]*huma.Schema{file: {Type: "string", Format: "binary"}}}
	for _, field := range fields {
		schema.Properties[field] = &huma.Schema{Type: "string"}
	}
	r.describe(func(spec *huma.OpenAPI) {
		spec.Paths[path].Post.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: schema}}}
	})
}
