package store

import (
	"cmp"
	"crypto/sha256"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/config"
)

var (
	linksTable        = table[linkBatch]{rows{name: "links"}}       // key: session, id
	outsideFilesTable = table[fileMark]{rows{name: "outsideFiles"}} // key: digest of a path
)

func provenanceTables() []declaration {
	return []declaration{{
		table:     linksTable,
		retention: deleteIf(linksTable, func(p *pruning, _ key, b linkBatch) bool { return p.expired(b.At, p.keep.History) }),
		erasure:   notErased("a row goes with its session, and holds only digests"),
	}, {
		table:     outsideFilesTable,
		retention: kept("a file may be read however long ago it was written"),
		erasure:   notErased("it holds only digests"),
	}, seenFileTable()}
}

// Link is the digest of a web address.
type Link uint64

// Provenance is what reading a text does to a conversation.
type Provenance struct {
	// Exposed reports outside text, or text that a model wrote with outside text in its sight.
	Exposed bool `json:"exposed,omitempty"`
	// Links are the addresses that the text vouches for: no model made them up.
	Links []Link `json:"links,omitempty"`
	// Files are those that the text shows, and that its reader may therefore replace.
	Files []FileVersion `json:"files,omitempty"`
	// Sources say whose words the text may hold, for when one of those people is erased.
	Sources []Source `json:"sources,omitempty"`
}

// With is the provenance of two texts that are read together.
func (p Provenance) With(other Provenance) Provenance {
	return Provenance{
		Exposed: p.Exposed || other.Exposed, Links: slices.Concat(p.Links, other.Links),
		Files: slices.Concat(p.Files, other.Files), Sources: slices.Concat(p.Sources, other.Sources),
	}
}

// maxLinkBatches is how many of a conversation's latest steps still vouch for their links.
const maxLinkBatches = 500

type linkBatch struct {
	Links []Link    `json:"links"`
	At    time.Time `json:"at"`
}

// Absorb records that an item's session has read a text.
func (tx *Tx) Absorb(by Item, text Provenance) error {
	if text.Exposed {
		if err := tx.EditSession(by.Session, func(s *Session) { s.Exposed = true }); err != nil {
			return err
		}
	}
	for _, version := range text.Files {
		if err := version.noteSeen(tx, by); err != nil {
			return err
		}
	}
	if len(text.Sources) > 0 {
		if err := tx.noteReading(by, text.Sources); err != nil {
			return err
		}
	}
	if len(text.Links) == 0 {
		return nil
	}
	holder, err := tx.linkHolder(by)
	if err != nil {
		return err
	}
	if linksTable.count(tx, holder) >= maxLinkBatches {
		var oldest key
		for k := range linksTable.scan(tx, under(holder)) {
			oldest = slices.Clone(k)
			break
		}
		if err := linksTable.delete(tx, oldest); err != nil {
			return err
		}
	}
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	return linksTable.put(tx, holder.at(id), linkBatch{Links: text.Links, At: tx.Now()})
}

// Vouched picks the links that the conversation behind an item has had vouched for.
func (tx *Tx) Vouched(by Item, links []Link) ([]Link, error) {
	if len(links) == 0 {
		return nil, nil
	}
	holder, err := tx.linkHolder(by)
	if err != nil {
		return nil, err
	}
	var vouched []Link
	for _, batch := range linksTable.records(tx, under(holder)) {
		for _, link := range links {
			if slices.Contains(batch.Links, link) && !slices.Contains(vouched, link) {
				vouched = append(vouched, link)
			}
		}
	}
	return vouched, tx.err
}

// linkHolder is the session that keeps the links of a request, for all the tasks and teammates that work on it.
func (tx *Tx) linkHolder(by Item) (key, error) {
	if by.Origin.Session != "" || by.Origin.Team == "" {
		return keyOf(cmp.Or(by.Origin.Session, by.Session)), nil
	}
	team, _, err := tx.Team(by.Origin.Team)
	if lead := team.Member(team.Lead); lead != nil {
		return keyOf(lead.Session), nil
	}
	return keyOf(by.Session), err
}

// ExposeTeam records that a team's mail, board and files may hold outside text.
func (tx *Tx) ExposeTeam(name TeamName) error {
	return teamsTable.edit(tx, keyOf(name), func(t *Team) { t.Exposed = true })
}

// fileMark is kept for a file or folder that holds outside text, and for each folder above it.
type fileMark struct {
	// Whole is false for a folder that is only above one.
	Whole bool `json:"whole,omitempty"`
}

func fileKey(path string) key {
	digest := sha256.Sum256([]byte(path))
	return digest[:16]
}

// withinHome makes a path in the home relative, so that its mark outlasts a move or a restore.
func withinHome(home config.Home, path string) string {
	return strings.TrimPrefix(path, home.Dir+string(filepath.Separator))
}

// foldersAbove lists the folders that hold a path, short of the root.
func foldersAbove(path string) []string {
	var folders []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// MarkOutside records that a file, or all in a folder, may hold outside text.
func (tx *Tx) MarkOutside(home config.Home, path string) error {
	path = withinHome(home, path)
	for _, folder := range foldersAbove(path) {
		if outsideFilesTable.has(tx, fileKey(folder)) {
			break
		}
		if err := outsideFilesTable.put(tx, fileKey(folder), fileMark{}); err != nil {
			return err
		}
	}
	return outsideFilesTable.put(tx, fileKey(path), fileMark{Whole: true})
}

// HoldsOutside reports that a file, or anything in a folder, may hold outside text.
func (tx *Tx) HoldsOutside(home config.Home, path string) (bool, error) {
	path = withinHome(home, path)
	if outsideFilesTable.has(tx, fileKey(path)) {
		return true, nil
	}
	for _, folder := range foldersAbove(path) {
		mark, _, err := outsideFilesTable.get(tx, fileKey(folder))
		if err != nil || mark.Whole {
			return mark.Whole, err
		}
	}
	return false, tx.err
}
