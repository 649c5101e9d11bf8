package diary

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"eternego/home"
	"eternego/home/disk"
)

const (
	ledgerFile   = "diary.json"
	snapshotFile = "snapshot.db"
	fullEvery    = 30 * 24 * time.Hour
	smallHome    = 64 << 10 // bytes of files below which a night saves nothing by building on another entry
	// settled is how old a file must be for its stamp to be trusted: some file systems keep times in steps of two seconds.
	settled = 2 * time.Second
)

// Machine names this installation, so that a restore can tell whether paths still mean what they did.
func Machine(root home.Root) string {
	host, _ := os.Hostname() // without one the root's path must do
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(host+"\x00"+string(root.Folder))))
}

// ledger is what the cache knows of her last entries. Without it the next entry is a full one.
type ledger struct {
	Recipient string
	Full      Header
	FullFile  stamp
	FullSize  int64 // of its files, without life.db
	InFull    manifest
	Last      Header
	InLast    manifest
	Stamps    map[string]stamp
}

func readLedger(h *home.Home) (known ledger) {
	if data, err := h.Cache.Read(ledgerFile); err != nil || json.Unmarshal(data, &known) != nil {
		return ledger{}
	}
	return known
}

// writer writes one entry. A persona has one at a time.
type writer struct {
	home    *home.Home
	config  home.Config
	folder  disk.Folder
	lock    lock
	leftOut []string
}

func newWriter(h *home.Home) (*writer, error) {
	l, err := readLock(h)
	if err != nil {
		return nil, err
	}
	return writerFor(h, l)
}

func writerFor(h *home.Home, l lock) (*writer, error) {
	config, err := h.Config()
	if config.Name == "" {
		return nil, err
	}
	return &writer{home: h, config: config, folder: h.Root.Diary(h.ID), lock: l}, nil
}

// Write adds an entry to her diary, unless nothing has changed and always is
// false; then the Entry has no File. If it fails, every earlier entry still opens.
func Write(ctx context.Context, h *home.Home, always bool) (Entry, error) {
	w, err := newWriter(h)
	if err != nil {
		return Entry{}, err
	}
	return w.writeAndCopy(ctx, always)
}

func (w *writer) writeAndCopy(ctx context.Context, always bool) (Entry, error) {
	entry, err := w.write(ctx, always)
	if err != nil {
		return Entry{}, fmt.Errorf("her diary was not written to %s (%w); her earlier entries are whole, so free some space or mend the cause, and run `eternego diary write`", w.folder, err)
	}
	if len(w.leftOut) > 0 {
		entry.Warning = fmt.Sprintf("her diary lacks %+q, which is a link out of her home or has a name that is not UTF-8; move it in or rename it", w.leftOut[0])
	}
	if w.config.DiaryCopy == "" {
		return entry, nil
	}
	if _, err = os.Stat(w.config.DiaryCopy); err == nil { // a drive that is not mounted is not made up
		err = mirror(w.folder, disk.Folder(w.config.DiaryCopy).Sub(w.home.ID))
	}
	if err != nil {
		err = fmt.Errorf("her diary is written, but its copy is not (%w); make %s writable, or change her diary_copy", err, w.config.DiaryCopy)
	}
	return entry, err
}

func (w *writer) write(ctx context.Context, always bool) (Entry, error) {
	known := readLedger(w.home)
	entries, err := List(w.folder)
	if err := errors.Join(err, w.folder.Sweep()); err != nil {
		return Entry{}, err
	}
	header := w.header()
	if n := len(entries); n > 0 && !header.Time.After(entries[n-1].Time) { // the clock went back
		header.Clock, header.Time = header.Time, entries[n-1].Time.Add(time.Millisecond)
	}
	files, stamps, err := w.scan()
	if err != nil {
		return Entry{}, err
	}
	hashes := manifest{}
	if w.canBuildOn(&known) {
		changed, size, err := known.compare(ctx, files, hashes)
		if err != nil {
			return Entry{}, err
		}
		hashes[lifeMember] = known.InLast[lifeMember]
		if _, lost := os.Stat(w.folder.Path(known.Last.fileName())); !always && lost == nil && maps.Equal(hashes, known.InLast) &&
			stamps[lifeMember] != (stamp{}) && stamps[lifeMember] == known.Stamps[lifeMember] {
			return Entry{}, nil
		}
		if known.FullSize > smallHome && size <= known.FullSize/2 && header.When().Sub(known.Full.When()).Abs() < fullEvery {
			header.Base, files = known.Full.Entry, changed
		}
	}
	if err := w.folder.Fill(header.fileName(), func(out *os.File) error { return w.sealChecked(ctx, out, header, files, hashes) }); err != nil {
		return Entry{}, err
	}
	info, err := os.Stat(w.folder.Path(header.fileName()))
	if err != nil {
		return Entry{}, err
	}
	if header.Base == "" {
		known = ledger{Recipient: w.lock.String(), Full: header, FullFile: stampOf(info), InFull: hashes}
		for _, f := range files {
			known.FullSize += f.stamp.Size
		}
	}
	known.Last, known.InLast, known.Stamps = header, hashes, stamps
	data, err := json.Marshal(known)
	entry, _ := parseName(header.fileName())
	entry.Size = info.Size()
	return entry, errors.Join(err, w.home.Cache.Write(ledgerFile, data), prune(w.folder))
}

func (w *writer) header() Header {
	return Header{
		Format: format, ID: w.home.ID, Name: w.config.Name, Time: time.Now().UTC().Truncate(time.Millisecond),
		Entry: strings.ToLower(rand.Text()[:8]), Machine: Machine(w.home.Root),
	}
}

// scan lists her files, and the stamps among them that can be trusted tomorrow.
func (w *writer) scan() ([]file, map[string]stamp, error) {
	stamps := map[string]stamp{}
	flushed, err := w.home.Life.Flush()
	if err != nil {
		return nil, nil, err
	}
	if info, err := os.Stat(w.home.Files.Path(home.LifeFile)); err == nil && flushed {
		stamps[lifeMember] = stampOf(info)
	}
	began := time.Now()
	files, err := w.gather(w.config.DiaryWorkspace)
	for _, f := range files {
		if f.stamp.Modified < began.Add(-settled).UnixNano() {
			stamps[f.name] = f.stamp
		}
	}
	return files, stamps, err
}

// canBuildOn reports whether the last full entry is still there as it was written, under the same words.
func (w *writer) canBuildOn(known *ledger) bool {
	info, err := os.Stat(w.folder.Path(known.Full.fileName()))
	return err == nil && stampOf(info) == known.FullFile && known.Recipient == w.lock.String()
}

// compare fills hashes for files, reading only those whose stamps have changed, and returns those that differ from the full entry.
func (l *ledger) compare(ctx context.Context, files []file, hashes manifest) (changed []file, size int64, err error) {
	for _, f := range files {
		if hashes[f.name] = l.InLast[f.name]; l.Stamps[f.name] != f.stamp {
			if hashes[f.name], err = f.hash(ctx); err != nil {
				return nil, 0, err
			}
		}
		if hashes[f.name] != l.InFull[f.name] {
			changed, size = append(changed, f), size+f.stamp.Size
		}
	}
	return changed, size, nil
}

// sealChecked writes an entry with a snapshot of her record, and reads it back
// with a second identity that exists for this check alone.
func (w *writer) sealChecked(ctx context.Context, out *os.File, header Header, files []file, hashes manifest) error {
	defer w.home.Cache.Remove(snapshotFile) //nolint:errcheck // the next snapshot replaces it
	checker, err := age.GenerateHybridIdentity()
	if err := errors.Join(err, w.home.Cache.Make()); err != nil {
		return err
	}
	if err := w.home.Life.Snapshot(w.home.Cache.Path(snapshotFile)); err != nil {
		return err
	}
	files = append(slices.Clone(files), file{name: lifeMember, folder: w.home.Cache, path: snapshotFile})
	if _, broken := w.home.Config(); broken != nil {
		files = withLastGoodConfig(files, w.home)
	}
	if err := seal(ctx, out, header, files, hashes, append(w.lock.recipients(), checker.Recipient())...); err != nil {
		return err
	}
	r, err := openEntry(ctx, out.Name(), checker)
	if err != nil {
		return err
	}
	defer r.close()
	_, held, err := r.readAll(nil)
	if err == nil && len(held) != len(files) {
		err = errors.New("it did not read back whole")
	}
	return err
}

// withLastGoodConfig keeps a typing mistake in config.json from making an entry that cannot be restored.
func withLastGoodConfig(files []file, h *home.Home) []file {
	const name = "config.json"
	files = slices.DeleteFunc(files, func(f file) bool { return f.name == "home/"+name })
	return append(files, file{name: "home/" + name, folder: h.Cache, path: name})
}

// Export writes one full entry to out, once it has been read back.
func Export(ctx context.Context, h *home.Home, workspace bool, out io.Writer) error {
	w, err := newWriter(h)
	if err != nil {
		return err
	}
	files, err := w.gather(workspace || w.config.DiaryWorkspace)
	if err := errors.Join(err, h.Cache.Make()); err != nil {
		return err
	}
	temp, err := os.Create(h.Cache.Path("export.age"))
	if err != nil {
		return err
	}
	defer h.Cache.Remove("export.age") //nolint:errcheck // the next export replaces it
	defer temp.Close()
	if err := w.sealChecked(ctx, temp, w.header(), files, manifest{}); err != nil {
		return err
	}
	if _, err := temp.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(out, temp)
	return err
}
