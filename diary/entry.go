package diary

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
)

// An entry is age(zstd(tar)). The tar holds headerFile, her files, and manifestFile, in that order.
const (
	format       = 1
	headerFile   = "entry.json"
	manifestFile = "manifest.json"
	maxManifest  = 256 << 20
	window       = 1 << 20 // of zstd; keeps memory small
	largestFrame = 128 << 20
)

// Header says what an entry is.
type Header struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"` // hers
	Name    string    `json:"name"`
	Time    time.Time `json:"time"`
	Clock   time.Time `json:"clock,omitzero"` // when it was really written, if Time was put later to keep the order
	Entry   string    `json:"entry"`
	Base    string    `json:"base,omitempty"` // the full entry that holds the files which this one leaves out
	Machine string    `json:"machine"`
}

// When is the time at which the entry was written.
func (h Header) When() time.Time {
	if h.Clock.IsZero() {
		return h.Time
	}
	return h.Clock
}

// manifest is the SHA-256 of every file that she had, whichever entry holds it.
type manifest map[string]string

var errNewer = errors.New("it was written by a newer eternego")

// interruptible ends a long copy when ctx does.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// seal streams an entry of files to w. Their hashes are added to hashes, which
// is written as the manifest.
func seal(ctx context.Context, w io.Writer, header Header, files []file, hashes manifest, recipients ...age.Recipient) error {
	encrypted, err := age.Encrypt(w, recipients...)
	if err != nil {
		return err
	}
	compressed, err := zstd.NewWriter(encrypted, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(2))
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressed)
	note := func(name string, v any) error {
		data, err := json.MarshalIndent(v, "", " ")
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(data)), ModTime: header.Time})
		}
		if err == nil {
			_, err = archive.Write(data)
		}
		return err
	}
	err = note(headerFile, header)
	for i := 0; err == nil && i < len(files); i++ {
		hashes[files[i].name], err = files[i].read(ctx, func(info fs.FileInfo) (io.Writer, error) {
			return archive, archive.WriteHeader(&tar.Header{Name: files[i].name, Mode: int64(0o600 | info.Mode()&0o100), Size: info.Size(), ModTime: info.ModTime()})
		})
	}
	if err == nil {
		err = cmp.Or(note(manifestFile, hashes), archive.Close())
	}
	return cmp.Or(err, compressed.Close(), encrypted.Close())
}

// reader is an entry being read.
type reader struct {
	Header
	file    *os.File
	plain   *zstd.Decoder
	archive *tar.Reader
}

// openEntry reads as far as the header.
func openEntry(ctx context.Context, path string, identity age.Identity) (r *reader, err error) {
	r = new(reader)
	if r.file, err = os.Open(path); err != nil {
		return nil, err
	}
	defer func(opened *reader) {
		if err != nil {
			opened.close()
		}
	}(r)
	decrypted, err := age.Decrypt(interruptible{ctx, r.file}, identity)
	if err != nil {
		return nil, err
	}
	if r.plain, err = zstd.NewReader(decrypted, zstd.WithDecoderMaxWindow(largestFrame), zstd.WithDecoderConcurrency(2)); err != nil {
		return nil, err
	}
	r.archive = tar.NewReader(r.plain)
	if first, err := r.archive.Next(); err != nil || first.Name != headerFile {
		return nil, errors.Join(err, errors.New("it does not begin as a diary entry does"))
	}
	if err := json.NewDecoder(io.LimitReader(r.archive, 1<<16)).Decode(&r.Header); err != nil {
		return nil, err
	}
	if r.Format > format {
		return nil, errNewer
	}
	if len(r.ID) > 64 || !validID.MatchString(r.ID) {
		return nil, errors.New("it names no persona")
	}
	return r, nil
}

func (r *reader) close() {
	if r.plain != nil {
		r.plain.Close()
	}
	_ = r.file.Close()
}

// keeper takes one file of an entry. It need not read all of content.
type keeper func(member *tar.Header, content io.Reader) error

// readAll passes each file to keep, and returns the manifest and the hashes of
// what the entry really holds. Only when it has returned nil is any of it to be trusted.
func (r *reader) readAll(keep keeper) (listed, held manifest, err error) {
	held = manifest{}
	for {
		member, err := r.archive.Next()
		if err != nil {
			return nil, nil, err
		}
		if member.Name == manifestFile {
			break
		}
		if _, twice := held[member.Name]; twice || member.Typeflag != tar.TypeReg || !belongs(member.Name) {
			return nil, nil, fmt.Errorf("it holds %q, which is no file of a persona's", member.Name)
		}
		sum := sha256.New()
		content := io.TeeReader(r.archive, sum)
		if keep != nil {
			if err := keep(member, content); err != nil {
				return nil, nil, err
			}
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return nil, nil, err
		}
		held[member.Name] = hex.EncodeToString(sum.Sum(nil))
	}
	if err := json.NewDecoder(io.LimitReader(r.archive, maxManifest)).Decode(&listed); err != nil {
		return nil, nil, err
	}
	// age tells of a cut file only at its very end.
	if _, err := io.Copy(io.Discard, io.LimitReader(r.plain, maxManifest)); err != nil {
		return nil, nil, err
	}
	for name, hash := range held {
		if listed[name] != hash {
			return nil, nil, fmt.Errorf("%s does not match its hash", name)
		}
	}
	return listed, held, nil
}

func belongs(name string) bool {
	folder, rest, _ := strings.Cut(name, "/")
	local, err := filepath.Localize(name)
	return err == nil && filepath.IsLocal(local) && rest != "" && (folder == "home" || folder == "secrets" || folder == "workspace")
}
