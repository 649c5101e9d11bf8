package home

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"eternego/home/disk"
	"eternego/home/life"
	"eternego/home/recall"
)

const (
	maxTraces    = 200     // of a kind that are listed; all are counted
	maxQuotes    = 20      // of one of them
	largestOther = 8 << 20 // bytes of a file that is searched though forgetting would not change it
)

// Traces is where a phrase stands, or stood.
type Traces struct {
	Listed []life.Trace   // the first ones of each kind
	Counts map[string]int // of all, by kind
	// Since is when it first came into her home. It is zero if that is not known, as with a line written by hand.
	Since time.Time
}

// forgetting is one pass over her record and her files.
type forgetting struct {
	*Home
	phrase  *recall.Phrase
	spilled string
	remove  bool
	traces  Traces
	written map[string]bool // the sentences that she put into her files, each at a time that is on record
	undated bool
}

// Traces returns what Forget would remove. spilled is the workspace folder that holds what was cut from results.
func (h *Home) Traces(ctx context.Context, phrase *recall.Phrase, spilled string) (Traces, error) {
	f := &forgetting{Home: h, phrase: phrase, spilled: spilled}
	err := f.pass(ctx, nil)
	return f.traces, err
}

// Forget removes each sentence that holds the phrase from her record, her files and
// all that is derived from them, and leaves no copy in free space. What an interrupted
// one has left, the next finds. No turn may be under way, and no diary being written.
func (h *Home) Forget(ctx context.Context, phrase *recall.Phrase, spilled string) (Traces, error) {
	h.Changing.Lock()
	defer h.Changing.Unlock()
	defer h.Edited()
	f := &forgetting{Home: h, phrase: phrase, spilled: spilled, remove: true}
	err := h.Recall.Forget(func(rewriting func([]int64) error) error {
		if err := h.dropCopies(); err != nil {
			return err
		}
		return errors.Join(f.pass(ctx, rewriting), h.Life.Write((*life.Tx).DropPrefixes))
	})
	if err != nil {
		return f.traces, err
	}
	return f.traces, h.Life.Purge()
}

// DropUpgradeCopies deletes the copies of her record from before upgrades that have that age or more.
func (h *Home) DropUpgradeCopies(age time.Duration) error {
	files, err := h.Files.List(".")
	for _, file := range files {
		if info, gone := file.Info(); gone == nil && strings.HasPrefix(file.Name(), LifeFile+".before-") && time.Since(info.ModTime()).Abs() >= age {
			err = errors.Join(err, h.Files.Remove(file.Name()))
		}
	}
	return err
}

// dropCopies deletes the copies of her record from before upgrades, and her cache. That also
// makes her next diary entry a full one, which needs no entry that holds the phrase.
func (h *Home) dropCopies() error {
	err := h.DropUpgradeCopies(0)
	cached, listErr := h.Cache.List(".")
	for _, file := range cached {
		if file.Name() != configFile && !recall.Keeps(file.Name()) {
			err = errors.Join(err, h.Cache.Remove(file.Name()))
		}
	}
	return errors.Join(err, listErr)
}

func (f *forgetting) pass(ctx context.Context, rewriting func([]int64) error) error {
	f.traces.Counts, f.written = map[string]int{}, map[string]bool{}
	err := f.Life.Forget(ctx, life.Forgetting{Phrase: f.phrase, Remove: f.remove, Found: f.found, Version: f.document, Rewriting: rewriting, Recording: f.Media().Remove})
	if err == nil {
		err = walk(ctx, f.Files, ".", func(name string, _ int64) error {
			if !isDocument(name) {
				return nil
			}
			return f.file(f.Files, name, name, f.document)
		})
	}
	if err == nil {
		err = walk(ctx, f.Workspace, f.spilled, func(name string, _ int64) error { return f.file(f.Workspace, name, "workspace/"+name, f.result) })
	}
	if err == nil {
		err = f.sharedFiles(ctx)
	}
	if f.undated {
		f.traces.Since = time.Time{}
	}
	return err
}

func (f *forgetting) found(trace life.Trace) {
	for _, quote := range trace.Quotes {
		switch line := Line(quote); trace.Kind {
		case life.InChange, life.InDigest:
			f.written[line] = true
		case life.InFile, life.InVersion:
			f.undated = f.undated || !f.written[line] && !strings.HasPrefix(trace.Place, "workspace/")
		}
	}
	if f.traces.Counts[trace.Kind]++; f.traces.Counts[trace.Kind] <= maxTraces {
		trace.Quotes = slices.Clone(trace.Quotes[:min(len(trace.Quotes), maxQuotes)])
		for i, quote := range trace.Quotes {
			trace.Quotes[i] = strings.Clone(quote) // or the list would keep whole attachments in memory
		}
		f.traces.Listed = append(f.traces.Listed, trace)
	}
	if !trace.Time.IsZero() && (f.traces.Since.IsZero() || trace.Time.Before(f.traces.Since)) {
		f.traces.Since = trace.Time
	}
}

// isDocument reports whether a file of her home is text that she reads as memory, or half of such a file.
func isDocument(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(name))) || disk.IsPartial(name)
}

// isSkill reports whether a file of her home makes one instruction, or one lesson, of all its folder.
func isSkill(name string) bool {
	return strings.Count(name, "/") > 1 && slices.Contains([]string{"skill.md", "skill.markdown", "skill.md.txt"}, strings.ToLower(path.Base(name)))
}

// titles returns what an instruction may be called by: its file or folder, the name and title in its front matter, and its heading.
func titles(name, text string) string {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if isSkill(name) {
		stem = path.Base(path.Dir(name))
	}
	all, text := []string{stem}, strings.TrimSpace(text)
	if matter, body, closed := strings.Cut(text, "\n---"); closed && strings.HasPrefix(text, "---") {
		for line := range strings.Lines(matter) {
			if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, "name") || strings.EqualFold(key, "title") {
				all = append(all, value)
			}
		}
		text = strings.TrimSpace(body)
	}
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#") || strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "--") {
		all = append(all, first)
	}
	spelled := strings.Join(all, "|") + "|"
	return spelled + strings.NewReplacer("-", " ", "_", " ").Replace(spelled)
}

// document returns what stays of a file of her home. An instruction or lesson about the phrase goes whole, since its name spells it.
func (f *forgetting) document(name string, data []byte) (kept []byte, quotes []string) {
	text := disk.Text(data)
	if top, _, _ := strings.Cut(name, "/"); (top == "meanings" || top == "lessons") && len(f.phrase.Quotes(titles(name, text))) > 0 {
		if isSkill(name) {
			return nil, []string{"all of it, and the files beside it: " + text}
		}
		return nil, []string{"all of it: " + text}
	}
	if quotes = f.phrase.Quotes(text); len(quotes) == 0 {
		return data, nil
	}
	return []byte(f.phrase.Cut(text)), quotes
}

func (f *forgetting) result(_ string, data []byte) (kept []byte, quotes []string) {
	text := string(data)
	return []byte(f.phrase.Redact(text)), f.phrase.Quotes(text)
}

func (f *forgetting) file(folder disk.Folder, name, place string, without func(string, []byte) ([]byte, []string)) error {
	data, err := folder.Read(name)
	if errors.Is(err, fs.ErrNotExist) { // it went while she was running
		return nil
	} else if err != nil {
		return err
	}
	kept, quotes := without(name, data)
	if len(quotes) == 0 {
		return nil
	}
	switch f.found(life.Trace{Kind: life.InFile, Place: place, Quotes: quotes}); {
	case !f.remove:
		return nil
	case kept == nil && isSkill(name):
		return folder.Remove(path.Dir(name))
	case kept == nil:
		return folder.Remove(name)
	}
	return folder.Write(name, kept)
}

// Elsewhere returns the paths that hold the phrase, or may, and that Forget does not change: her
// settings, the files in her workspace, and homes of hers that a restore or a conversion has moved aside.
func (h *Home) Elsewhere(ctx context.Context, phrase *recall.Phrase, spilled string) (paths []string, err error) {
	if _, missing := os.Stat(h.Root.Path("python", h.ID)); missing == nil {
		paths = append(paths, h.Root.Path("python", h.ID))
	}
	aside := h.Root.Sub("replaced")
	homes, err := aside.List(".")
	for _, each := range homes {
		if strings.HasPrefix(each.Name(), h.ID+"-") {
			paths = append(paths, aside.Path(each.Name()))
		}
	}
	files, err1 := Holding(ctx, h.Files, phrase, func(name string) bool {
		sentAs := strings.HasPrefix(name, mediaFolder+"/") && len(phrase.Quotes(path.Base(name))) > 0 // its text is cut, but not its name
		return isDocument(name) && !sentAs || strings.HasPrefix(name, LifeFile)
	})
	work, err2 := Holding(ctx, h.Workspace, phrase, func(name string) bool { return strings.HasPrefix(name, spilled+"/") })
	return slices.Concat(paths, files, work), errors.Join(err, err1, err2)
}

// Holding returns the paths in a folder that hold the phrase, or may, but for those that are covered otherwise.
func Holding(ctx context.Context, folder disk.Folder, phrase *recall.Phrase, covered func(name string) bool) (paths []string, err error) {
	err = walk(ctx, folder, ".", func(name string, size int64) error {
		if len(paths) >= maxTraces {
			return fs.SkipAll
		}
		if covered(name) {
			return nil
		}
		var data []byte
		if size <= largestOther {
			data, _ = folder.Read(name) // one that cannot be read is judged by its name
		}
		if len(phrase.Quotes(name)) > 0 || len(phrase.Quotes(disk.Text(data))) > 0 {
			paths = append(paths, folder.Path(name))
		}
		return nil
	})
	if closed, ok := errors.AsType[*fs.PathError](err); ok { // nothing is known of what lies there
		paths, err = append(paths, folder.Path(closed.Path)), ctx.Err()
	}
	return paths, err
}

// walk visits the plain files below a folder inside folder. It follows no link, and a missing
// folder is empty. A folder that cannot be read is an error, after all the rest has been visited.
func walk(ctx context.Context, folder disk.Folder, start string, visit func(name string, size int64) error) error {
	if info, err := os.Lstat(folder.Path(start)); errors.Is(err, fs.ErrNotExist) || err == nil && start != "." && !info.IsDir() {
		return nil
	}
	var unread error
	err := folder.In(func(root *os.Root) error {
		return fs.WalkDir(root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
			if err != nil && unread == nil && !errors.Is(err, fs.ErrNotExist) {
				unread = &fs.PathError{Op: "read", Path: name, Err: cmp.Or(errors.Unwrap(err), err)}
			}
			if err != nil || ctx.Err() != nil || !entry.Type().IsRegular() {
				return ctx.Err()
			}
			if info, gone := entry.Info(); gone == nil {
				return visit(name, info.Size())
			}
			return nil
		})
	})
	return errors.Join(err, unread)
}
