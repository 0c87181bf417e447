package editing

import (
	"encoding/json"
	"maps"
	"sync"

	"roost/config"
	"roost/config/settings"
)

// reading is the config file as it was at one moment. Each part of it is worked out once, when it is first needed.
type reading struct {
	file *settings.File
	load func() (*config.Config, error)
	// These are as in Settings, and only for a file that loads.
	stated, effective, brief func() (json.RawMessage, error)

	text      string
	variables map[string]string
	inForce   *config.Config
}

func newReading(inForce *config.Config, text string, variables map[string]string) (*reading, error) {
	file, err := settings.Open(inForce.Home, text)
	if err != nil {
		return nil, err
	}
	r := &reading{file: file, load: file.Load, text: text, variables: variables, inForce: inForce}
	if inForce.IsFrom(text, variables) {
		r.load = func() (*config.Config, error) { return inForce, nil }
	}
	encoded := func(values func(*config.Config) any) func() (json.RawMessage, error) {
		return sync.OnceValues(func() (json.RawMessage, error) {
			c, err := r.load()
			if err != nil {
				return nil, err
			}
			return json.Marshal(file.ConcealValues(values(c)))
		})
	}
	r.stated = sync.OnceValues(func() (json.RawMessage, error) { return json.Marshal(file.Values()) })
	r.effective = encoded((*config.Config).Values)
	r.brief = encoded((*config.Config).BriefValues)
	return r, nil
}

// read opens the config file, unless it is as it was last time. An open
// settings page asks again after every commit, and a large file is slow to parse.
func (s *Service) read() (*reading, error) {
	inForce := s.Current.Config()
	text, err := settings.ReadText(inForce.Home)
	if err != nil {
		return nil, err
	}
	variables, err := config.Variables(inForce.Home)
	if err != nil {
		return nil, err
	}
	last := s.lastReading.Load()
	if last != nil && last.text == text && maps.Equal(last.variables, variables) && last.inForce == inForce {
		return last, nil
	}
	r, err := newReading(inForce, text, variables)
	s.lastReading.Store(r)
	return r, err
}

// load is the config that a reading gives. A failure is not kept for the next call, since its cause may lie outside the file.
func (s *Service) load(r *reading) (*config.Config, error) {
	c, err := r.load()
	if err != nil {
		s.lastReading.CompareAndSwap(r, nil)
	}
	return c, err
}
