// Package pdf extracts the text of a PDF.
//
// The parser runs in a process of its own, because a crafted file can make it
// loop or swallow memory, and a goroutine could be stopped from neither.
package pdf

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/metrics"
	"strconv"
	"strings"
	"time"

	parser "github.com/ledongthuc/pdf"

	"roost/internal/invalid"
)

const (
	processName = "roost-pdf"
	timeLimit   = time.Minute
	memoryLimit = 512 << 20
	textLimit   = 8 << 20
)

// Is reports whether a file that starts so is a PDF.
func Is(start []byte) bool { return bytes.HasPrefix(start, []byte("%PDF-")) }

// Document is what a PDF holds. A scan has pages but no text.
type Document struct {
	Text  string
	Pages int
}

// Text reads a PDF that must have text. Its errors are worded for the person who sent the file.
func Text(ctx context.Context, file *os.File) (string, error) {
	document, err := Read(ctx, file)
	if err != nil {
		return "", err
	}
	return document.Text, document.RequireText()
}

// RequireText returns an error for a document without text.
func (d Document) RequireText() error {
	if d.Text == "" {
		return invalid.Errorf("the PDF holds no text, only pictures such as scans")
	}
	return nil
}

// Read reads a PDF in a process of its own. Its errors are worded for the person who sent the file.
func Read(ctx context.Context, file *os.File) (Document, error) {
	self, err := os.Executable()
	if err != nil {
		return Document{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, self)
	cmd.Args = []string{processName}
	cmd.Env = []string{}
	cmd.Stdin = file
	output, err := cmd.Output()
	if err != nil {
		return Document{}, invalid.Errorf("the PDF is damaged, locked with a password or too complex")
	}
	count, text, _ := strings.Cut(string(output), "\n")
	pages, err := strconv.Atoi(count)
	if err != nil {
		return Document{}, err
	}
	return Document{Text: strings.ToValidUTF8(text, "\uFFFD"), Pages: pages}, nil
}

// Main must come early in main. It returns at once, unless Read started this process.
func Main() {
	if os.Args[0] != processName {
		return
	}
	go guard()
	if err := extract(os.Stdin, os.Stdout); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// guard ends the process at its limits, also when the gateway is no longer there to.
func guard() {
	heap := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	for start := time.Now(); time.Since(start) < timeLimit; time.Sleep(20 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > memoryLimit {
			break
		}
	}
	os.Exit(1)
}

// asVersion1 hides a file's version from the parser, which refuses 2.0 although text is kept in the same way there.
type asVersion1 struct{ io.ReaderAt }

func (f asVersion1) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(p, offset)
	if offset == 0 {
		copy(p[:n], "%PDF-1.7")
	}
	return n, err
}

// extract writes the number of pages on a line, and then the text.
func extract(file *os.File, out io.Writer) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	document, err := parser.NewReader(asVersion1{file}, info.Size())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(out, document.NumPage()); err != nil {
		return err
	}
	written := 0
	for number := 1; number <= document.NumPage(); number++ {
		if written > textLimit {
			_, err := fmt.Fprintf(out, "[Pages %d to %d were left out: there is too much text.]\n", number, document.NumPage())
			return err
		}
		if text := pageText(document.Page(number)); text != "" {
			n, err := fmt.Fprintf(out, "[Page %d]\n%s\n\n", number, text)
			if err != nil {
				return err
			}
			written += n
		}
	}
	return nil
}
