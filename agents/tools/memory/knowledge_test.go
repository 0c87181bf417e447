package memory_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func (u user) knowledge(name string) string {
	return filepath.Join(u.Folders.Definition.Path, "knowledge", name)
}

func (u user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u user) write(name, text string) {
	u.must(cmp.Or(os.MkdirAll(filepath.Dir(u.knowledge(name)), 0o700), os.WriteFile(u.knowledge(name), []byte(text), 0o600)))
}

func TestKnowledgeFollowsItsFolder(t *testing.T) {
	ana := newUser(t)
	expect(t, ana.search("boiler"), "No matches", "!Not searched")

	filler := "# Garden\n\n" + strings.Repeat("Water the roses.\n\n", 40)
	ana.write("home/manual.md", filler+"# Boiler\n\n"+strings.Repeat("Mind the flame. ", 30)+"Keep it at 1.5 bar.")
	ana.write("wifi.txt", "密码是向日葵")
	expect(t, ana.search("boiler"), fmt.Sprintf("[%s, offset %d]\n# Boiler", ana.knowledge("home/manual.md"), len(filler)), "1.5 bar", "!roses")
	expect(t, ana.search("wifi"), "向日葵")
	expect(t, ana.as("other", "person:ana").search("boiler"), "No matches")

	ana.write("wifi.txt", "密码是郁金香")
	ana.must(os.Chtimes(ana.knowledge("wifi.txt"), time.Time{}, time.Unix(1e9, 0)))
	expect(t, ana.search("密码"), "郁金香", "!向日葵")
	ana.must(os.Remove(ana.knowledge("wifi.txt")))
	expect(t, ana.search("密码"), "No matches")
	ana.must(os.RemoveAll(ana.knowledge("")))
	expect(t, ana.search("boiler"), "No matches")
}

func TestKnowledgeNamesWhatItSkips(t *testing.T) {
	ana := newUser(t)
	ana.write("scan.pdf", "boiler\x00")
	ana.write("huge.txt", strings.Repeat("boiler ", 1<<20))
	ana.write(".git/notes", "boiler")
	for range 2 {
		expect(t, ana.search("boiler"), "No matches", "knowledge/scan.pdf (not UTF-8 text)", "knowledge/huge.txt (larger than 4 MiB)", "!.git")
	}
}

func TestKnowledgeFollowsNoLinkOut(t *testing.T) {
	ana, outside := newUser(t), t.TempDir()
	ana.must(os.WriteFile(filepath.Join(outside, "diary.txt"), []byte("diary: MARKER"), 0o600))
	ana.write("own.txt", "no diary here")
	ana.must(os.Symlink(outside, ana.knowledge("folder")))
	ana.must(os.Symlink(filepath.Join(outside, "diary.txt"), ana.knowledge("file.txt")))
	expect(t, ana.search("diary"), "no diary here", "!MARKER", "file.txt (a link")

	ana.must(os.RemoveAll(ana.knowledge("")))
	ana.must(os.Symlink(outside, ana.knowledge("")))
	expect(t, ana.search("diary"), "No matches", "Not searched: knowledge")
}

func TestParallelSearchesIndexAFileOnce(t *testing.T) {
	ana := newUser(t)
	for i := range 30 {
		ana.write(fmt.Sprint(i, ".txt"), strings.Repeat("山", 3000)+fmt.Sprint("\nserial", i))
	}
	var searches sync.WaitGroup
	for range 3 {
		searches.Go(func() {
			if found := ana.search("serial29"); strings.Count(found, "serial29") != 1 {
				t.Errorf("found %s", found)
			}
		})
	}
	searches.Wait()
}

func BenchmarkKnowledge(b *testing.B) {
	ana, words := newUser(b), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 1, 30_000)
	rewrite := func() {
		for i := range 1000 {
			var text strings.Builder
			for text.Len() < 4000 {
				fmt.Fprintf(&text, "word%d ", words.Uint64())
			}
			ana.write(fmt.Sprint(i, ".md"), text.String())
		}
	}
	search := func(b *testing.B) {
		if found := ana.search("word1 word900"); !strings.Contains(found, "word900") {
			b.Fatal(found)
		}
	}
	b.Run("all-changed", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			rewrite()
			b.StartTimer()
			search(b)
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			search(b)
		}
	})
}
