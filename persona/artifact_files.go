package persona

import (
	"os"
	"path/filepath"
	"strings"

	"eternego/organs/media"
	"eternego/persona/board"
)

// ArtifactPath returns where an artifact's location lies within a project's folder, and false if it is elsewhere or a link.
func ArtifactPath(folder, location string) (string, bool) {
	if !filepath.IsAbs(location) {
		return filepath.Clean(location), filepath.IsLocal(location) && !strings.Contains(location, "://")
	}
	name, _ := filepath.Rel(folder, location) // what cannot be related is not local
	if !filepath.IsLocal(name) {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			name, _ = filepath.Rel(resolved, location)
		}
	}
	return name, filepath.IsLocal(name)
}

// OpenArtifact opens the file that an artifact points to. Anyone may have written the
// pointer, so neither its path nor a link on the way can leave the project's folder.
func (r *Roster) OpenArtifact(id int64) (*os.File, Media, error) {
	artifact, err := r.Board().Artifact(board.Person(), id)
	if err != nil {
		return nil, Media{}, err
	}
	project, err := r.Board().Project(board.Person(), artifact.Project)
	if err != nil {
		return nil, Media{}, err
	}
	name, inside := ArtifactPath(project.Folder, artifact.Location)
	if !inside {
		return nil, Media{}, refuse(ErrInvalid, "%.120q is not in the project's folder, and only what lies there is opened from here; look for it where it is", artifact.Location)
	}
	missing := refuse(ErrNotFound, "the project's folder has no plain file %.120q that can be read; it may have been moved or deleted, so look in %s", name, project.Folder)
	root, err := os.OpenRoot(project.Folder)
	if err != nil {
		return nil, Media{}, missing
	}
	defer root.Close()
	file, info, err := openKind(root, name, IsFile)
	if err != nil {
		return nil, Media{}, missing
	}
	return file, Media{filepath.Base(name), media.TypeOf(file), info.Size(), info.ModTime()}, nil
}
