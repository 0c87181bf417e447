package store

import (
	"context"
	"encoding/json"
	"regexp"
)

// Mentions finds what matches a pattern in all that a model may yet be shown: the contexts of
// conversations, open and set-aside work, boards, mail, memories and jobs. It searches records as they are stored, mostly as JSON.
func (s *Store) Mentions(ctx context.Context, pattern *regexp.Regexp) (map[string]bool, error) {
	m := mentions{pattern: pattern, found: map[string]bool{}}
	for _, d := range schema() {
		if err := d.shown.run(ctx, s, m); err != nil {
			return nil, err
		}
	}
	return m.found, nil
}

// mentions is the state of one call of Mentions.
type mentions struct {
	pattern *regexp.Regexp
	found   map[string]bool
}

func (m mentions) search(text []byte) {
	for _, match := range m.pattern.FindAll(text, -1) {
		m.found[string(match)] = true
	}
}

// everyRow is the rule of a table of which a model may be shown any row.
func everyRow(r rows) rule[mentions] {
	return rule[mentions]{apply: func(ctx context.Context, s *Store, m mentions) error {
		return r.sweep(ctx, s.View, func(_ *Tx, _ key, data []byte) error {
			m.search(data)
			return nil
		})
	}}
}

// everyRecord is everyRow for a table of packed records, in which the bytes after a text could pass for more of it.
func everyRecord[T any](t table[T]) rule[mentions] {
	return rule[mentions]{apply: func(ctx context.Context, s *Store, m mentions) error {
		return t.sweepRecords(ctx, s.View, func(_ *Tx, _ key, record T) error {
			data, err := json.Marshal(record)
			m.search(data)
			return err
		})
	}}
}
