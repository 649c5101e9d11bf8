package client

import (
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"

	"eternego/home/feed"
	"eternego/panel/api"
)

// Feed gives a persona the file or folder at path, and returns when recall finds it and,
// unless archiveOnly, she has consolidated it. Progress may be nil.
func (c Client) Feed(ctx context.Context, who, path string, archiveOnly bool, progress func(api.FeedProgress)) (api.Fed, error) {
	name, content, err := feed.Open(path)
	if err != nil {
		return api.Fed{}, err
	}
	defer content.Close()
	body, pipe := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(pipe)
	go func() { pipe.CloseWithError(writeFeed(form, name, content, archiveOnly)) }()
	answer, err := c.send(ctx, http.MethodPost, Hers(who, "/feed?progress=true"), form.FormDataContentType(), body)
	if errors.Is(err, feed.ErrUnreadable) { // the fault is on this side, not the daemon's
		err = errors.Unwrap(err)
	}
	if err != nil {
		return api.Fed{}, err
	}
	return c.followFeed(ctx, answer, progress)
}

func writeFeed(form *multipart.Writer, name string, content io.Reader, archiveOnly bool) error {
	if err := form.WriteField("archive_only", strconv.FormatBool(archiveOnly)); err != nil {
		return err
	}
	part, err := form.CreateFormFile("history", name)
	if err != nil {
		return err
	}
	if _, err := io.Copy(part, content); err != nil {
		return err
	}
	return form.Close()
}

// ConsolidateFeed has a persona consolidate the rest of a feed, and returns how many messages that was. Progress may be nil.
func (c Client) ConsolidateFeed(ctx context.Context, who, id string, progress func(api.FeedProgress)) (int, error) {
	answer, err := c.Open(ctx, http.MethodPost, Hers(who, "/feed/"+id+"/consolidate?progress=true"), nil)
	if err != nil {
		return 0, err
	}
	fed, err := c.followFeed(ctx, answer, progress)
	return fed.Consolidated, err
}

func (c Client) followFeed(ctx context.Context, answer io.ReadCloser, progress func(api.FeedProgress)) (fed api.Fed, err error) {
	var failure error
	err = Lines(ctx, c, answer, func(line api.FeedProgress) bool {
		switch {
		case line.Error != "":
			failure = errors.New(line.Error)
		case line.Fed != nil:
			fed = *line.Fed
		case progress != nil:
			progress(line)
		}
		return failure != nil || line.Fed != nil
	})
	return fed, errors.Join(err, failure)
}
