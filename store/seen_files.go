package store

import (
	"cmp"
	"time"
)

var seenFilesTable = table[seenFile]{rows{name: "seenFiles"}} // key: session or job, digest of a path

func seenFileTable() declaration {
	return declaration{
		table:     seenFilesTable,
		retention: deleteIf(seenFilesTable, func(p *pruning, _ key, f seenFile) bool { return p.expired(f.At, p.keep.History) }),
		erasure:   notErased("a row goes with its session, and holds only a digest, a size and times"),
	}
}

// FileVersion is a file as it was at one time.
type FileVersion struct {
	Path string `json:"path"`
	// Stamp differs whenever the file has changed.
	Stamp string `json:"stamp"`
}

// seenFile is the latest version of a file that a conversation has read or written.
type seenFile struct {
	Stamp string    `json:"stamp"`
	At    time.Time `json:"at"`
}

// seenKey files what a job has seen under the job, since each of its runs may have a session of its own.
func (v FileVersion) seenKey(by Item) key {
	reader := string(by.Session)
	if by.Kind == Job {
		reader = "job " + cmp.Or(string(by.Origin.Job), reader)
	}
	return append(keyOf(reader), fileKey(v.Path)...)
}

func (v FileVersion) noteSeen(tx *Tx, by Item) error {
	return seenFilesTable.put(tx, v.seenKey(by), seenFile{Stamp: v.Stamp, At: tx.Now()})
}

// SeenBy reports that the conversation behind an item has read or written this version.
func (v FileVersion) SeenBy(tx *Tx, by Item) (bool, error) {
	seen, found, err := seenFilesTable.get(tx, v.seenKey(by))
	return found && seen.Stamp == v.Stamp, err
}
