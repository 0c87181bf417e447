package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"roost/internal/excerpt"
)

// show prints a result: as JSON if that was asked for, and otherwise as render lays it out.
func show[T any](a *app, result T, render func(*page, T)) error {
	if a.json {
		return printJSON(a, result)
	}
	out := bufio.NewWriter(a.out) // a tabwriter writes each cell by itself
	p := &page{tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.StripEscape)}
	render(p, result)
	if err := p.columns.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

func printJSON(a *app, result any) error {
	out := json.NewEncoder(a.out)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(result)
}

// page is text for a person. Consecutive rows line up in columns.
type page struct{ columns *tabwriter.Writer }

func (p *page) line(format string, args ...any) {
	// Escaped, so that tabs in the text are not taken for columns.
	fmt.Fprintf(p.columns, "\xff%s\xff\n", printable(fmt.Sprintf(format, args...)))
}

func (p *page) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if t, ok := cell.(time.Time); ok {
			cell = clock(t)
		}
		texts[i] = strings.Join(strings.Fields(printable(fmt.Sprint(cell))), " ")
	}
	if last := len(texts) - 1; texts[last] == "" {
		texts[last] = "-" // a row with fewer cells would end the columns' alignment
	}
	fmt.Fprintln(p.columns, strings.Join(texts, "\t"))
}

// table renders a list: its heading and a row for each item, or a sentence if there are none.
func table[T any](none, heading string, cells func(T) []any) func(*page, []T) {
	return func(p *page, items []T) {
		if len(items) == 0 {
			p.line("%s", none)
			return
		}
		fmt.Fprintln(p.columns, strings.ReplaceAll(heading, " ", "\t"))
		for _, item := range items {
			p.row(cells(item)...)
		}
	}
}

func clock(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format(time.DateTime)
}

func roundDuration(d time.Duration) time.Duration { return d.Round(time.Millisecond) }

func joined[S ~string](items []S) string { return strings.Trim(fmt.Sprint(items), "[]") }

// printable keeps text from chats and models from driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func headline(text string) string { return excerpt.Headline(text) }
