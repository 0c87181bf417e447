package config

import (
	"os"
	"strings"
	"testing"
)

func TestTheDocumentedRetentionIsTheDefault(t *testing.T) {
	page, err := os.ReadFile("../docs/operations.md")
	if err != nil {
		t.Fatal(err)
	}
	_, sample, found := strings.Cut(string(page), "```yaml\nretention:")
	sample, _, _ = strings.Cut(sample, "```")
	c, err := Parse(HomeAt(t.TempDir()), []byte("retention:"+sample))
	if !found || err != nil {
		t.Fatalf("found a sample: %v; %v", found, err)
	}
	if c.Retention != defaultRetention() {
		t.Errorf("the docs say %+v, and the defaults are %+v", c.Retention, defaultRetention())
	}
}
