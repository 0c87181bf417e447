package backup

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each line of the listing is an entry: "NAME", "NAME/" or "NAME>TARGET". Raw bytes follow the last.
func FuzzAnArchiveStaysInItsFolder(f *testing.F) {
	f.Add("home/a/\nhome/a/f\nhome/a/l>f\nhome/up>a/..\nhome/up/g", []byte{})
	f.Add("home/a/b/l>../..\nhome/m>a/b/l\nhome/../out", []byte("trailing"))
	f.Fuzz(func(t *testing.T, listing string, raw []byte) {
		var packed bytes.Buffer
		compressed, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		archive := tar.NewWriter(compressed)
		const content = `{"format": 1}`
		for line := range strings.SplitSeq(manifestName+"\n"+listing, "\n") {
			header := &tar.Header{Mode: 0o700}
			if header.Name, header.Linkname, _ = strings.Cut(line, ">"); header.Linkname != "" {
				header.Typeflag = tar.TypeSymlink
			} else if !strings.HasSuffix(line, "/") {
				header.Size = int64(len(content))
			}
			if archive.WriteHeader(header) == nil {
				_, _ = archive.Write([]byte(content)[:header.Size])
			}
		}
		_ = archive.Flush() // a broken archive is input too
		_, _ = compressed.Write(raw)
		outer, err := filepath.EvalSymlinks(t.TempDir())
		home := filepath.Join(outer, "inner")
		if err := errors.Join(err, compressed.Close(), os.Mkdir(home, 0o700)); err != nil {
			t.Fatal(err)
		}

		if _, err := unpack(&packed, home); err == nil {
			t.Error("an archive with no real store was accepted")
		}
		_ = filepath.WalkDir(outer, func(file string, _ fs.DirEntry, _ error) error {
			if target, err := filepath.EvalSymlinks(file); err == nil && file != outer && !strings.HasPrefix(target+"/", home+"/") {
				t.Errorf("%s leads to %s", file, target)
			}
			return nil
		})
	})
}
