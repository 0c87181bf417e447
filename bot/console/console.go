// Package console holds the web console's files: plain ES modules and CSS, which know the gateway only through its API.
package console

import (
	"bytes"
	"embed"
	"fmt"
	"hash/fnv"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed web
var web embed.FS

// policy lets a page load only these files and call only its gateway. With no
// trusted types allowed, the browser refuses every way of turning text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

const prefix = "/console/"

// Handler serves the page at /, and its files under /console/.
//
// The page names the files in a folder that is called after their content, so a browser may keep them for good.
func Handler() http.Handler {
	// Not the mime package, which would read the system's tables and keep them.
	types := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
	folder := sync.OnceValue(versionedFolder)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, versioned := strings.CutPrefix(r.URL.Path, folder())
		name = strings.TrimPrefix(strings.TrimPrefix(name, prefix), "/")
		if name == "" {
			name = "index.html"
		}
		file, err := web.ReadFile("web/" + name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		header := w.Header()
		if name == "index.html" {
			file = bytes.ReplaceAll(file, []byte(prefix), []byte(folder()))
		} else if versioned {
			header.Set("Cache-Control", "max-age=31536000, immutable")
		}
		header.Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		_, _ = w.Write(file) // it fails only if the client has left
	})
}

func versionedFolder() string {
	digest := fnv.New64a()
	// Embedded files can always be listed and read.
	_ = fs.WalkDir(web, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := web.ReadFile(name)
		fmt.Fprintf(digest, "%q %d %s", name, len(content), content)
		return nil
	})
	return fmt.Sprintf("%s%x/", prefix, digest.Sum64())
}
