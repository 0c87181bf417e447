package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"go.etcd.io/bbolt"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

// The layout of a bbolt file. The library trusts every page, so salvage reads the file by itself.
const (
	headerBytes  = 16 // of a page: id (8), kind (2), elements (2), further pages (4)
	elementBytes = 16
	bucketBytes  = 16 // root page (8), sequence (8); a small bucket's only page follows
	branchPage   = 1
	leafPage     = 2
	metaBytes    = 64 // page size at 8, root page at 16, transaction at 48, checksum at 56
)

// Remains is what can be read of a damaged file.
type Remains struct {
	file     *os.File
	length   uint64
	pageSize uint64
	buckets  map[string][]byte
	log      logged
	// LogGaps counts the damaged stretches of the write-ahead log.
	LogGaps int
	// Partial reports that the list of tables is damaged, so that a table may be missing whole.
	Partial bool
}

// OpenRemains reads a file's list of tables. A file that is missing, or is no database at all, has none.
func OpenRemains(path string) (*Remains, error) {
	r := &Remains{buckets: map[string][]byte{}, log: logged{changes: overlay.New()}, Partial: true}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	r.file = file
	length, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.length = uint64(length)
	// The transaction before the last is still whole in the file, and may have the tables that the last has lost.
	for i, root := range r.roots() {
		w := walk{Remains: r, visited: map[uint64]bool{}, visit: func(row kv.Row) {
			if _, known := r.buckets[string(row.Key)]; !known && len(row.Value) >= bucketBytes {
				r.buckets[string(row.Key)] = row.Value
			}
		}}
		w.page(root)
		if i == 0 && w.lost == 0 {
			r.Partial = false
			break
		}
	}
	r.log, r.LogGaps, err = readLog(LogFile(path), epoch(r.counter(epochBucket)))
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// Close releases the file.
func (r *Remains) Close() {
	if r.file != nil {
		r.file.Close()
	}
}

// roots lists the root pages that the two meta pages name, newest first, and learns the page size.
func (r *Remains) roots() []uint64 {
	roots := map[uint64]uint64{} // by transaction
	const smallestPage, largestPage = 1 << 10, 1 << 16
	for offset := uint64(0); offset <= largestPage; offset = max(smallestPage, offset*2) {
		meta := r.read(offset+headerBytes, metaBytes)
		if meta == nil {
			break
		}
		sum := fnv.New64a()
		sum.Write(meta[:56])
		if sum.Sum64() == binary.NativeEndian.Uint64(meta[56:]) {
			r.pageSize = uint64(binary.NativeEndian.Uint32(meta[8:]))
			roots[binary.NativeEndian.Uint64(meta[48:])] = binary.NativeEndian.Uint64(meta[16:])
		}
	}
	var newestFirst []uint64
	for _, transaction := range slices.Backward(slices.Sorted(maps.Keys(roots))) {
		newestFirst = append(newestFirst, roots[transaction])
	}
	return newestFirst
}

// read returns nil for bytes that the file lacks, or that the disk cannot deliver.
func (r *Remains) read(offset, length uint64) []byte {
	if offset > r.length || length > r.length-offset {
		return nil
	}
	data := make([]byte, length)
	if _, err := r.file.ReadAt(data, int64(offset)); err != nil {
		return nil
	}
	return data
}

// Has reports that a table was found.
func (r *Remains) Has(table kv.Table) bool { return r.buckets[table.Name] != nil }

// Sequence is the last number that NextSeq gave, or zero if that is lost.
func (r *Remains) Sequence() uint64 { return max(r.counter(sequenceBucket), r.log.sequence) }

func (r *Remains) counter(name string) uint64 {
	bucket := r.buckets[name]
	if bucket == nil {
		return 0
	}
	return binary.NativeEndian.Uint64(bucket[8:])
}

// Rows visits a table's readable rows, and returns how many of its pages are damaged.
func (r *Remains) Rows(table kv.Table, visit func(kv.Row)) (lostPages int) {
	inFile := func(yield func(kv.Row, error) bool) {
		lostPages = r.fileRows(table, func(row kv.Row) { yield(row, nil) }) // the loop below never ends early
	}
	for row := range r.log.changes.Scan(table, kv.Range{}, inFile) {
		visit(row)
	}
	return lostPages
}

func (r *Remains) fileRows(table kv.Table, visit func(kv.Row)) (lostPages int) {
	bucket := r.buckets[table.Name]
	if bucket == nil {
		return 0
	}
	w := walk{Remains: r, visited: map[uint64]bool{}, visit: visit}
	if root := binary.NativeEndian.Uint64(bucket); root != 0 {
		w.page(root)
	} else if !w.elements(bucket[bucketBytes:]) {
		w.lost++
	}
	return w.lost
}

// walk is one pass over a tree of pages.
type walk struct {
	*Remains
	visit   func(kv.Row)
	visited map[uint64]bool
	lastKey []byte
	lost    int
}

func (w *walk) page(id uint64) {
	header := w.read(id*w.pageSize, headerBytes)
	if header == nil || binary.NativeEndian.Uint64(header) != id || w.visited[id] {
		w.lost++
		return
	}
	w.visited[id] = true
	pages := 1 + uint64(binary.NativeEndian.Uint32(header[12:]))
	if !w.elements(w.read(id*w.pageSize, min(pages*w.pageSize, w.length-id*w.pageSize))) {
		w.lost++
	}
}

// elements follows a branch or visits a leaf, and reports whether all of the page was sound.
func (w *walk) elements(page []byte) bool {
	if len(page) < headerBytes {
		return false
	}
	kind := binary.NativeEndian.Uint16(page[8:])
	count := int(binary.NativeEndian.Uint16(page[10:]))
	if kind != branchPage && kind != leafPage || headerBytes+count*elementBytes > len(page) {
		return false
	}
	sound := true
	for i := range count {
		element := page[headerBytes+i*elementBytes:]
		if kind == branchPage {
			w.page(binary.NativeEndian.Uint64(element[8:]))
		} else if !w.row(element) {
			sound = false
		}
	}
	return sound
}

// row visits the row of a leaf's element: flags, the key's distance, the key's length and the value's, 4 bytes each.
func (w *walk) row(element []byte) bool {
	keyStart := uint64(binary.NativeEndian.Uint32(element[4:]))
	keyEnd := keyStart + uint64(binary.NativeEndian.Uint32(element[8:]))
	valueEnd := keyEnd + uint64(binary.NativeEndian.Uint32(element[12:]))
	if valueEnd > uint64(len(element)) || keyEnd == keyStart || keyEnd-keyStart > bbolt.MaxKeySize || valueEnd == keyEnd {
		return false
	}
	key := element[keyStart:keyEnd]
	inOrder := bytes.Compare(key, w.lastKey) > 0
	w.lastKey = key
	w.visit(kv.Row{Key: key, Value: element[keyEnd:valueEnd]})
	return inOrder
}
