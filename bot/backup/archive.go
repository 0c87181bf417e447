// Package backup packs a home into one archive, and unpacks it again.
//
// An archive is a gzipped tar file: a manifest, and then the home's files under home/.
package backup

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/config"
)

// format changes whenever an older release could misread what a newer one packs.
const format = 1

const (
	manifestName = "roost-backup.json"
	homePrefix   = "home/"
)

// Names within a home.
const (
	configName = "roost.yaml"
	// unusedConfigName is for the home's own config file while --config names another.
	unusedConfigName = "roost.unused.yaml"
	storeName        = "state/roost.db"
	// replacedLayout names the folder in which a restore keeps the earlier home, by the time.
	replacedLayout = "replaced-20060102-150405.000"
	stagingName    = ".restore"
	// lostAndFound belongs to the file system of a home that is a volume of its own.
	lostAndFound = "lost+found"
)

type manifest struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
}

// Summary is what an archive holds.
type Summary struct {
	Archive string    `json:"archive"`
	Home    string    `json:"home"`
	Created time.Time `json:"created"`
	Files   int       `json:"files"`
	Bytes   int64     `json:"bytes"`
	// Warnings name the files that a backup left out, or caught while they changed.
	Warnings []string `json:"warnings,omitempty"`
	// EarlierBackups counts the archives in the home, which a backup leaves out.
	EarlierBackups int `json:"earlierBackups,omitempty"`
	// Replaced is where a restore moved what was in the home.
	Replaced string `json:"replaced,omitempty"`
	// Database names the one to which a restore has moved the records, if it did.
	Database string `json:"database,omitempty"`
}

func (s *Summary) count(size int64) {
	s.Files++
	s.Bytes += size
}

// staysInside reports whether a link leads to somewhere in the tree that its name is
// relative to. A clean target climbs only at its start, so other links cannot add to the climb.
func staysInside(link, target string) bool {
	return target == path.Clean(target) && !path.IsAbs(target) && filepath.IsLocal(path.Join(path.Dir(link), target))
}

// agentsWrite reports whether a name in a home may have been made by an agent's command, or
// by a program that it uses. Agents work two levels down, in all folders but the operator's own.
func agentsWrite(name string) bool {
	parts := strings.SplitN(name, "/", 3)
	return len(parts) == 3 && !slices.Contains([]string{"agents", "skills", "templates"}, parts[0])
}

// isServerScratch reports what is made again at the top of an MCP server's $HOME when the server
// starts: the links into the user's home folder, and launchers' caches, which can take gigabytes.
func isServerScratch(name string, entry fs.DirEntry) bool {
	if inServersHome, _ := path.Match("mcp/*/*.home/*", name); !inServersHome {
		return false
	}
	return entry.Type() == fs.ModeSymlink || entry.Name() == ".npm" || entry.Name() == ".cache"
}

// isCoordination reports what ties a home to its database and to the processes that run in it.
// A backup has the records as a file, so it leaves these out, and can be restored to either backend.
func isCoordination(name string) bool {
	return isLock(name) || name == "state/nodes" || name == "state/cluster" || strings.HasPrefix(name, "state/cluster.")
}

func isLock(name string) bool {
	matches, _ := path.Match("state/*.lock", name) // the pattern is sound
	return matches || name == "state/locks" || strings.HasPrefix(name, "state/locks/")
}

// isArchive reports that a file starts as a backup does.
func isArchive(file io.ReaderAt) bool {
	const enough = 4096
	compressed, err := gzip.NewReader(io.NewSectionReader(file, 0, enough))
	if err != nil {
		return false
	}
	header, err := tar.NewReader(compressed).Next()
	return err == nil && header.Name == manifestName
}

// ReplacedHomes lists the earlier homes that restores have moved aside within a home.
func ReplacedHomes(home config.Home) ([]config.Home, error) {
	entries, err := os.ReadDir(home.Dir)
	if err != nil {
		return nil, err
	}
	var homes []config.Home
	for _, entry := range entries {
		if isReplacedHome(entry.Name()) && entry.IsDir() {
			homes = append(homes, config.HomeAt(filepath.Join(home.Dir, entry.Name())))
		}
	}
	return homes, nil
}

// isReplacedHome takes a name within a home.
func isReplacedHome(name string) bool {
	_, err := time.Parse(replacedLayout, name)
	return err == nil
}
