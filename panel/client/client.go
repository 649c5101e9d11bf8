// Package client calls the API, for the command line and for benchmarks.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"eternego/cycle"
	"eternego/panel/api"
)

// Client is one daemon's API.
type Client struct{ URL, Token string }

// Hers returns the path of a route below a persona, who is named by id or name, or is the only one.
func Hers(who, route string) string { return "/api/persona" + Segment(cmp.Or(who, "-")) + route }

// Segment is a name as the next part of a path, even if it is empty or all dots.
func Segment(name string) string {
	return "/" + strings.ReplaceAll(url.PathEscape(cmp.Or(name, " ")), ".", "%2E")
}

// Refused is an error that the API answered with.
type Refused struct {
	Status int
	Detail string
}

func (r *Refused) Error() string { return r.Detail }

// send returns the body of a successful answer, which the caller closes.
func (c Client) send(ctx context.Context, method, path, contentType string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, body)
	if err != nil {
		return nil, fmt.Errorf("%q is not a URL; write it like http://127.0.0.1:5370", c.URL)
	}
	request.Header.Set("Content-Type", contentType)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, c.lost(ctx, errors.Unwrap(err))
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	return nil, c.refusal(response)
}

func (c Client) refusal(response *http.Response) error {
	var problem api.Problem
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&problem) != nil || problem.Detail == "" {
		problem.Detail = fmt.Sprintf("what answers at %s is not eternego (%s); check the address", c.URL, response.Status)
	}
	return &Refused{response.StatusCode, problem.Detail}
}

// Lost is the error of a call that got no answer. It may have been carried out all the same.
type Lost struct {
	url   string
	cause error
}

func (l *Lost) Unwrap() error { return l.cause }
func (l *Lost) Error() string {
	return fmt.Sprintf("eternego at %s does not answer (%v); see that it runs, with `eternego service status`", l.url, l.cause)
}

func (c Client) lost(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &Lost{c.URL, cause}
}

// Open makes a call with a JSON body, or none if in is nil, and returns the answer's body, which the caller closes.
func (c Client) Open(ctx context.Context, method, path string, in any) (io.ReadCloser, error) {
	var body bytes.Buffer
	if in != nil {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(in); err != nil {
			return nil, err
		}
	}
	return c.send(ctx, method, path, "application/json", &body)
}

func decode(body io.ReadCloser, err error, out any) error {
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(data, out)
}

// Get reads a route into out.
func (c Client) Get(ctx context.Context, path string, out any) error {
	body, err := c.Open(ctx, http.MethodGet, path, nil)
	return decode(body, err, out)
}

// Post sends in and reads the answer into out. Either may be nil.
func (c Client) Post(ctx context.Context, path string, in, out any) error {
	body, err := c.Open(ctx, http.MethodPost, path, in)
	return decode(body, err, out)
}

// Lines passes on each value of an answer that has one to a line, up to the one that each calls the last.
func Lines[T any](ctx context.Context, c Client, body io.ReadCloser, each func(T) (last bool)) error {
	defer body.Close()
	for lines := json.NewDecoder(body); ; {
		var value T
		if err := lines.Decode(&value); err != nil {
			return c.lost(ctx, err)
		}
		if each(value) {
			_, _ = io.Copy(io.Discard, body) // so that the connection is kept
			return nil
		}
	}
}

// Turn posts to a route that streams a turn, and passes each event to hear. A turn that ends in an error returns it.
func (c Client) Turn(ctx context.Context, path string, in any, hear func(cycle.Event)) error {
	body, err := c.Open(ctx, http.MethodPost, path, in)
	if err != nil {
		return err
	}
	var failure error
	err = Lines(ctx, c, body, func(event cycle.Event) bool {
		if hear(event); event.Type == cycle.Error {
			failure = errors.New(event.Error)
		}
		return event.Type == cycle.Done || event.Type == cycle.Error
	})
	return errors.Join(err, failure)
}

// Upload streams a form with files under the name field, and returns the answer's body, which the caller closes.
func (c Client) Upload(ctx context.Context, path string, fields map[string]string, field string, files []string) (io.ReadCloser, error) {
	body, pipe := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(pipe)
	go func() {
		var err error
		for name, value := range fields {
			err = errors.Join(err, form.WriteField(name, value))
		}
		for _, file := range files {
			err = errors.Join(err, attach(form, field, file))
		}
		if err == nil {
			err = form.Close()
		}
		pipe.CloseWithError(err)
	}()
	return c.send(ctx, http.MethodPost, path, form.FormDataContentType(), body)
}

func attach(form *multipart.Writer, field, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	part, err := form.CreateFormFile(field, filepath.Base(path))
	if err == nil {
		_, err = io.Copy(part, file)
	}
	return err
}

// Restore uploads a diary's files.
func (c Client) Restore(ctx context.Context, fields map[string]string, files []string) (restored api.Restored, err error) {
	body, err := c.Upload(ctx, "/api/persona/migrate", fields, "diary", files)
	err = decode(body, err, &restored)
	return restored, err
}
