package install

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"eternego/home/disk"
)

const longestStall = time.Minute

// shelf is the address under which a release's files lie, and what to do when one cannot be had.
type shelf struct{ url, cure string }

// parcel is an archive of a release.
type parcel struct {
	label, name, checksum string
	limit                 int64
}

// checksums reads what sha256sum prints, by file name.
func checksums(text []byte) map[string]string {
	sums := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) == 2 {
			sums[path.Base(strings.TrimPrefix(fields[1], "*"))] = strings.ToLower(fields[0])
		}
	}
	return sums
}

// read returns a small file.
func (s shelf) read(ctx context.Context, name string) ([]byte, error) {
	var text bytes.Buffer
	err := s.fetch(ctx, name, 1<<20, &text, func(_, _ int64) {})
	return text.Bytes(), err
}

// take downloads a parcel into draft and unpacks it there. Nothing is unpacked before it matches its checksum.
func (s shelf) take(ctx context.Context, p parcel, draft disk.Folder, progress Progress) (unpacked disk.Folder, err error) {
	archive, err := os.Create(draft.Path(p.name))
	if err != nil {
		return "", err
	}
	defer archive.Close()
	digest := sha256.New()
	err = s.fetch(ctx, p.name, p.limit, io.MultiWriter(archive, digest), func(done, total int64) { progress("downloading "+p.label, done, total) })
	if err != nil {
		return "", err
	}
	if hex.EncodeToString(digest.Sum(nil)) != p.checksum {
		return "", fmt.Errorf("%s does not match its checksum, so it was thrown away; try again", p.name)
	}
	progress("unpacking "+p.label, 0, 0)
	unpacked = draft.Sub("unpacked")
	if err := errors.Join(unpacked.Make(), unpacked.In(func(into *os.Root) error { return unpack(ctx, archive, into) })); err != nil {
		return "", fmt.Errorf("%s could not be unpacked (%w); check the free disk space, and try again", p.name, err)
	}
	return unpacked, nil
}

// counter tells of each write.
type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

// fetch copies at most limit bytes of a file of the release to out.
func (s shelf) fetch(ctx context.Context, name string, limit int64, out io.Writer, progress func(done, total int64)) (err error) {
	address := strings.TrimRight(s.url, "/") + "/" + name
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(longestStall, func() { cancel(errors.New("nothing came for a minute")) })
	defer stall.Stop()
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s could not be downloaded (%w); %s", address, err, s.cure)
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	done, total := int64(0), max(0, response.ContentLength)
	_, err = io.Copy(io.MultiWriter(out, counter(func(n int) {
		stall.Reset(longestStall)
		done += int64(n)
		progress(done, total)
	})), io.LimitReader(response.Body, limit))
	return err
}

// unpack writes an archive's files, and none outside into.
func unpack(ctx context.Context, archive *os.File, into *os.Root) error {
	size, err := archive.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	whole := io.NewSectionReader(archive, 0, size)
	switch path.Ext(archive.Name()) {
	case ".zip":
		return unzip(ctx, whole, into)
	case ".tgz", ".gz":
		plain, err := gzip.NewReader(whole)
		if err != nil {
			return err
		}
		return untar(ctx, tar.NewReader(plain), into)
	default:
		plain, err := zstd.NewReader(whole)
		if err != nil {
			return err
		}
		defer plain.Close()
		return untar(ctx, tar.NewReader(plain), into)
	}
}

func untar(ctx context.Context, archive *tar.Reader, into *os.Root) error {
	for ctx.Err() == nil {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = into.MkdirAll(path.Dir(path.Clean(entry.Name)), 0o700)
		}
		switch {
		case err != nil:
		case entry.Typeflag == tar.TypeReg:
			err = extract(into, entry.Name, entry.FileInfo().Mode(), archive)
		case entry.Typeflag == tar.TypeSymlink:
			err = into.Symlink(entry.Linkname, entry.Name)
		case entry.Typeflag == tar.TypeLink:
			err = into.Link(entry.Linkname, entry.Name)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func unzip(ctx context.Context, whole *io.SectionReader, into *os.Root) error {
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		name := strings.ReplaceAll(entry.Name, `\`, "/") // as PowerShell writes them
		if strings.HasSuffix(name, "/") {
			continue
		}
		content, err := entry.Open()
		if err = errors.Join(err, ctx.Err(), into.MkdirAll(path.Dir(name), 0o700)); err == nil {
			err = errors.Join(extract(into, name, entry.Mode(), content), content.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func extract(into *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := into.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600|mode&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
