package config_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"roost/config"
)

// homeWith makes a home with the files that are not empty, and hides the variables that Roost reads.
func homeWith(t testing.TB, file, dotenv string) config.Home {
	t.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, suffix := range []string{"_TOKEN", "_KEY", "_MODEL", "_API_ROOT", "_BASE_URL", "_PROXY"} {
			if strings.HasSuffix(strings.ToUpper(name), suffix) {
				t.Setenv(name, "")
			}
		}
	}
	home := config.HomeAt(t.TempDir())
	for name, text := range map[string]string{home.ConfigFile: file, home.EnvFile(): dotenv} {
		if text != "" {
			must(t, os.WriteFile(name, []byte(text), 0o644))
			must(t, os.Chmod(name, 0o644))
		}
	}
	return home
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v\nwant one with %q", err, part)
	}
}
