package diary

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"eternego/home/disk"
)

// Anyone who has her public key can seal an entry, so what lies under the seal is outside input.
func FuzzWhatAnEntryHolds(f *testing.F) {
	var seed bytes.Buffer
	archive := tar.NewWriter(&seed)
	for _, member := range [][2]string{{headerFile, `{"format":1,"id":"ada"}`}, {"home/a", ""}, {manifestFile, `{"home/a":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}`}} {
		_ = archive.WriteHeader(&tar.Header{Name: member[0], Size: int64(len(member[1]))})
		_, _ = io.WriteString(archive, member[1])
	}
	_ = archive.Close()
	f.Add(seed.Bytes())
	identity, _ := age.GenerateHybridIdentity()
	packer, _ := zstd.NewWriter(nil)
	f.Fuzz(func(t *testing.T, plain []byte) {
		var entry bytes.Buffer
		sealing, err := age.Encrypt(&entry, identity.Recipient())
		ok(t, err)
		_, _ = sealing.Write(packer.EncodeAll(plain, nil))
		ok(t, sealing.Close())
		folder := disk.Folder(t.TempDir())
		ok(t, os.WriteFile(folder.Path("entry"), entry.Bytes(), 0o600))
		err = Night{Files: []string{folder.Path("entry")}, identity: identity}.Unpack(t.Context(), folder.Sub("her"))
		if bytes.Equal(plain, seed.Bytes()) {
			ok(t, err)
		}
		if beside, _ := filepath.Glob(folder.Path("*")); len(beside) > 2 {
			t.Errorf("it has made %v", beside)
		}
	})
}

func FuzzOnlyAnEntrysNameIsTakenForOne(f *testing.F) {
	f.Add(Header{Entry: "0123456789abcdef"}.fileName())
	f.Add(Header{Base: "0123456789abcdef"}.fileName())
	f.Fuzz(func(t *testing.T, name string) { // what is taken for an entry may be pruned
		entry, ok := parseName(name)
		header := Header{Time: entry.Time, Entry: entry.base}
		if !entry.Full {
			header.Base = entry.base
		}
		if ok && header.fileName() != name {
			t.Errorf("%q is taken for %q", name, header.fileName())
		}
	})
}
