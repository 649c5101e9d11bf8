package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// file is one file of an archive or package.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// release is all that its bytes depend on, beside the programs: no clock, owner, umask or path gets into them.
type release struct {
	source, out string
	version     string
	time        time.Time
	beside      []file
	desktop     func(target) (program []byte, err error)
}

func (t target) program() string {
	if t.system == "windows" {
		return "eternego.exe"
	}
	return "eternego"
}

// write replaces r.out with each target's files. SHA256SUMS comes last, so a release that has it is whole.
func (r release) write(targets []target, build func(target) (path string, err error)) error {
	if err := errors.Join(os.RemoveAll(r.out), os.MkdirAll(r.out, 0o755)); err != nil {
		return err
	}
	for _, t := range targets {
		path, err := build(t)
		if err != nil {
			return err
		}
		program, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		desktop, err := r.desktopFiles(t)
		if err != nil {
			return err
		}
		name, files := fmt.Sprintf("eternego_%s_%s_%s", r.version, t.system, t.arch), slices.Concat([]file{{t.program(), 0o755, program}}, desktop, r.beside)
		if err = r.archive(t, name, files); err == nil && t.system == "linux" {
			err = r.packages(t, name, files)
		}
		if err != nil {
			return err
		}
	}
	return r.checksums()
}

// archive puts files in a folder of that name, in the kind of archive that the system opens.
func (r release) archive(t target, name string, files []file) error {
	pack, ending := r.tarball, ".tar.gz"
	if t.system == "windows" {
		pack, ending = r.zip, ".zip"
	}
	var packed bytes.Buffer
	if err := pack(&packed, name+"/", files); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.out, name+ending), packed.Bytes(), 0o644)
}

func (r release) tarball(to io.Writer, folder string, files []file) error {
	zipped := gzip.NewWriter(to)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: folder + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: r.time})
		if err == nil {
			_, err = archive.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func (r release) zip(to io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(to)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + f.name, Method: zip.Deflate, Modified: r.time}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// packages has nfpm make a .deb and an .rpm of files.
func (r release) packages(t target, name string, files []file) error {
	staged, err := os.MkdirTemp("", "eternego-package-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staged) }() // it is the system's to clear otherwise
	for _, f := range files {
		path := filepath.Join(staged, f.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.data, f.mode), os.Chmod(path, f.mode), os.Chtimes(path, r.time, r.time)); err != nil {
			return err
		}
	}
	env := []string{"FILES=" + filepath.ToSlash(staged), "ARCH=" + t.arch, "VERSION=" + r.version, fmt.Sprint("SOURCE_DATE_EPOCH=", r.time.Unix())}
	for _, ending := range []string{".deb", ".rpm"} {
		path, err := filepath.Abs(filepath.Join(r.out, name+ending))
		if err == nil {
			_, err = output(r.source, env, "go", "tool", "-modfile=.dist/tools.mod", "nfpm", "package", "--config", ".dist/nfpm.yaml", "--target", path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checksums writes and prints what `sha256sum -c` reads.
func (r release) checksums() error {
	entries, err := os.ReadDir(r.out)
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(r.out, entry.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), entry.Name())
	}
	fmt.Printf("In %s:\n%s", r.out, sums)
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums, 0o644)
}
