package documents

import (
	"context"

	"eternego/organs/documents/extract"
)

// FirstPage draws the first page of a PDF as a JPEG.
func (r *Reader) FirstPage(ctx context.Context, source Source) (_ []byte, err error) {
	defer func() { err = Explain(source.Name, err) }()
	data, err := r.run(ctx, source.File, job{Compiled: string(source.Compiled), Draw: []int{0}})
	if err != nil {
		return nil, err
	}
	done, err := decode(data)
	if err != nil {
		return nil, err
	}
	if len(done.Pictures) == 0 || len(done.Pictures[0]) == 0 {
		return nil, extract.Refusal("has no page that can be drawn; download it to open it")
	}
	return done.Pictures[0], nil
}
