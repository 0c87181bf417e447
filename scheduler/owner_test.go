package scheduler

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Other packages can read a job, but a field that they set is lost unless they also store it.
func TestOnlyTheSchedulerStoresJobs(t *testing.T) {
	writes := regexp.MustCompile(`\.(PutJob|DeleteJob|PutLogEntry|TrimLog)\b`)
	repository := os.DirFS("..")
	ownWrites := 0
	err := fs.WalkDir(repository, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "store/") {
			return err
		}
		source, err := fs.ReadFile(repository, path)
		if err != nil {
			return err
		}
		for _, call := range writes.FindAll(source, -1) {
			if strings.HasPrefix(path, "scheduler/") {
				ownWrites++
			} else {
				t.Errorf("%s calls %s: use one of the scheduler's transitions", path, call)
			}
		}
		return nil
	})
	if err != nil || ownWrites == 0 {
		t.Fatalf("found %d writes in the scheduler itself: %v", ownWrites, err)
	}
}
