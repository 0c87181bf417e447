package backup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"roost/agents/workspace/homes"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Save packs a home into a file that only its owner can read, and that is never there in part.
func Save(ctx context.Context, file string, home config.Home, snapshot store.Snapshot) (Summary, error) {
	for _, visible := range []string{home.AgentDir(""), home.SkillsDir(), home.WorkspaceDir(""), home.PrivateDir(""), home.SharedDir(""), home.TeamsDir()} {
		if config.Holds(visible, file) {
			return Summary{}, invalid.Errorf("agents can read %s, and a backup holds every secret: choose another folder", visible)
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(file), "."+filepath.Base(file)+".*")
	if err != nil {
		err = fmt.Errorf("cannot write in %s: %w", filepath.Dir(file), errors.Unwrap(err))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return Summary{}, invalid.Wrap(err)
		}
		return Summary{}, err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	summary, err := Pack(ctx, draft, home, snapshot, draft.Name(), file)
	if err != nil {
		return Summary{}, err
	}
	if err := draft.Sync(); err != nil {
		return Summary{}, err
	}
	if err := draft.Close(); err != nil {
		return Summary{}, err
	}
	summary.Archive = file
	return summary, os.Rename(draft.Name(), file)
}

// Pack writes an archive of a home, without the files named in except.
func Pack(ctx context.Context, out io.Writer, home config.Home, snapshot store.Snapshot, except ...string) (Summary, error) {
	compressed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // it fails only for an unknown level
	p := &packer{ctx: ctx, out: tar.NewWriter(compressed), home: home, Summary: Summary{Home: home.Dir, Created: time.Now().Truncate(time.Second)}}
	for _, file := range except {
		if info, err := os.Stat(file); err == nil {
			p.except = append(p.except, info)
		}
	}
	if err := p.pack(snapshot); err != nil {
		return Summary{}, err
	}
	if err := p.out.Close(); err != nil {
		return Summary{}, err
	}
	return p.Summary, compressed.Close()
}

type packer struct {
	Summary
	ctx    context.Context
	out    *tar.Writer
	home   config.Home
	except []fs.FileInfo
}

// tree is a folder on disk, and the name that it has in the archive. The home is
// one, and so is each folder that the operator has linked into it.
type tree struct {
	dir, name string
	outer     *tree
}

func (p *packer) pack(snapshot store.Snapshot) error {
	text, _ := json.Marshal(manifest{format, p.Created})
	if err := p.out.WriteHeader(&tar.Header{Name: manifestName, Mode: 0o600, Size: int64(len(text)), ModTime: p.Created}); err != nil {
		return err
	}
	if _, err := p.out.Write(text); err != nil {
		return err
	}
	if err := p.out.WriteHeader(&tar.Header{Name: homePrefix + storeName, Mode: 0o600, Size: snapshot.Size, ModTime: p.Created}); err != nil {
		return err
	}
	if _, err := io.CopyN(p.out, interruptible{p.ctx, snapshot}, snapshot.Size); err != nil {
		return fmt.Errorf("copy the store: %w", err)
	}
	p.count(snapshot.Size)
	if p.home.NamedConfig() {
		if err := p.follow(nil, p.home.ConfigFile, configName); err != nil {
			return err
		}
	}
	return p.follow(nil, p.home.Dir, ".")
}

// follow packs the file or folder that a path leads to.
func (p *packer) follow(outer *tree, file, name string) error {
	target, err := filepath.EvalSymlinks(file)
	if err != nil {
		return err
	}
	for t := outer; t != nil; t = t.outer {
		if config.Holds(target, t.dir) {
			p.warn(name, "was left out: it is a link to a folder that holds it")
			return nil
		}
	}
	opened, err := os.OpenFile(target, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.IsDir() {
		return p.file(opened, name)
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	return p.folder(&tree{target, name, outer}, root, name)
}

// folder packs a folder and closes it. Each one is a root of its own, so that a command
// which swaps an entry for a link meanwhile cannot draw other files into its workspace.
func (p *packer) folder(t *tree, root *os.Root, name string) error {
	defer root.Close()
	info, err := root.Stat(".")
	if err != nil {
		return err
	}
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return err
	}
	if name != "." {
		err := p.out.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: homePrefix + name + "/", Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()})
		if err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		inner := path.Join(name, entry.Name())
		err := p.entry(t, root, entry, inner)
		absent := errors.Is(err, fs.ErrNotExist)
		switch {
		case err == nil:
		case absent && entry.Type() != fs.ModeSymlink: // it was deleted meanwhile
		case absent, errors.Is(err, fs.ErrPermission) && agentsWrite(inner):
			p.warn(inner, "was left out: it cannot be read")
		default:
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return nil
}

func (p *packer) entry(t *tree, root *os.Root, entry fs.DirEntry, name string) error {
	if isReplacedHome(name) || store.IsCopy(storeName, name) {
		p.warn(name, "was left out: it is an earlier copy")
		return nil
	}
	if isServerScratch(name, entry) || homes.IsScratch(name) || isCoordination(name) {
		return nil
	}
	switch name {
	case storeName, store.LogFile(storeName), store.Marker(storeName), storeName + ".scrub", "state/tmp", "state/endpoint.json", stagingName, lostAndFound:
		return nil
	case "state/browser":
		p.warn(name, "was left out: after a restore, people sign in to sites in the browser again")
		return nil
	case configName:
		if p.home.NamedConfig() {
			name = unusedConfigName
		}
	case unusedConfigName: // from an earlier restore, and it must not be in the archive twice
		if p.home.NamedConfig() {
			name = p.Created.Format("roost.unused.20060102-150405.yaml")
		}
	}
	switch entry.Type() {
	case fs.ModeDir:
		inner, err := root.OpenRoot(entry.Name())
		if err != nil {
			return err
		}
		return p.folder(t, inner, name)
	case fs.ModeSymlink:
		return p.link(t, root, entry.Name(), name)
	case 0:
		opened, err := root.OpenFile(entry.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		defer opened.Close()
		return p.file(opened, name)
	default: // a pipe or a socket has no content
		return nil
	}
}

// link keeps a link that stays inside its tree. One that leads out is followed if the
// operator made it, and left out if an agent may have.
func (p *packer) link(t *tree, root *os.Root, base, name string) error {
	target, err := root.Readlink(base)
	if err != nil {
		return err
	}
	inTree, _ := filepath.Rel(t.name, name)
	folder := filepath.Join(t.dir, path.Dir(inTree))
	target = path.Clean(target)
	if path.IsAbs(target) {
		target, _ = filepath.Rel(folder, target) // so that it holds wherever the home is restored
	}
	switch {
	case staysInside(inTree, target) && name != path.Dir(storeName):
		return p.out.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: homePrefix + name, Linkname: target, Mode: 0o777, ModTime: p.Created})
	case agentsWrite(name):
		p.warn(name, "was left out: it is a link to somewhere outside the home")
		return nil
	default:
		return p.follow(t, filepath.Join(folder, base), name)
	}
}

func (p *packer) file(opened *os.File, name string) error {
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	excepted := slices.ContainsFunc(p.except, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
	if excepted || !info.Mode().IsRegular() {
		return nil
	}
	if isArchive(opened) {
		p.EarlierBackups++
		return nil
	}
	header := &tar.Header{Name: homePrefix + name, Mode: int64(info.Mode().Perm()), Size: info.Size(), ModTime: info.ModTime(), Format: tar.FormatPAX}
	if err := p.out.WriteHeader(header); err != nil {
		return err
	}
	// The header has promised a size, which a file that shrinks meanwhile must still fill.
	if _, err := io.CopyN(p.out, interruptible{p.ctx, io.MultiReader(opened, zeros{})}, info.Size()); err != nil {
		return err
	}
	if now, err := opened.Stat(); err == nil && !now.ModTime().Equal(info.ModTime()) {
		p.warn(name, "changed while it was being copied")
	}
	p.count(info.Size())
	return nil
}

func (p *packer) warn(name, what string) { p.Warnings = append(p.Warnings, name+" "+what) }

type zeros struct{}

func (zeros) Read(b []byte) (int, error) {
	clear(b)
	return len(b), nil
}

// interruptible stops a long copy when its context ends.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(b []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(b)
}
