package openclaw

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Apply carries out the plan. The config file comes last, so an import that
// was cut short can be run again, and keeps what it had done.
func (p *Plan) Apply(ctx context.Context) error {
	if err := p.home.Create(); err != nil {
		return err
	}
	if store.InUse(p.home) {
		return invalid.Errorf("roost is running in %s: stop it first", p.home.Dir)
	}
	c, err := config.Parse(p.home, nil) // there is no file yet, but the environment may name a database
	if err != nil {
		return err
	}
	s, err := store.OpenHome(c, nil)
	if err != nil {
		return err
	}
	err = p.write(ctx, s)
	return errors.Join(err, s.Close())
}

func (p *Plan) write(ctx context.Context, s *store.Store) error {
	for _, file := range p.copies {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := file.make(); err != nil {
			return err
		}
	}
	if err := p.record(s); err != nil {
		return err
	}
	if len(p.secrets) > 0 {
		if err := config.SetVariables(p.home, p.secrets); err != nil {
			return err
		}
	}
	return create(p.home.ConfigFile, 0o600, strings.NewReader(p.Config))
}

func (p *Plan) record(s *store.Store) error {
	const batch = 500 // one transaction slows down as it grows
	for memories := range slices.Chunk(p.memories, batch) {
		err := s.Update(func(tx *store.Tx) error {
			for _, memory := range memories {
				if _, err := tx.SaveMemory(memory); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.Update(func(tx *store.Tx) error {
		for _, pairing := range p.pairings {
			if _, err := tx.ApprovePairing(pairing, pairing.Approved); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f fileCopy) make() error {
	if err := os.MkdirAll(filepath.Dir(f.to), 0o700); err != nil {
		return err
	}
	if f.link != "" {
		return os.Symlink(f.link, f.to)
	}
	if len(f.from) > 1 {
		texts := make([]string, len(f.from))
		for i, file := range f.from {
			text, err := config.ReadText(file)
			if err != nil {
				return err
			}
			texts[i] = strings.TrimSpace(text) + "\n"
		}
		return create(f.to, 0o600, strings.NewReader(strings.Join(texts, "\n")))
	}
	source, err := os.Open(f.from[0])
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if err := create(f.to, info.Mode().Perm()|0o600, source); err != nil {
		return err
	}
	return os.Chtimes(f.to, info.ModTime(), info.ModTime())
}

// create makes a file that is never there in part, and never in place of another.
func create(file string, mode os.FileMode, content io.Reader) error {
	draft, err := os.CreateTemp(filepath.Dir(file), ".import-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if _, err := io.Copy(draft, content); err != nil {
		return err
	}
	if err := draft.Chmod(mode); err != nil {
		return err
	}
	if err := draft.Close(); err != nil {
		return err
	}
	return os.Link(draft.Name(), file)
}
