package config

// Filing is the names under which a listed person's data is stored. A name starts as the person's
// key, and then stays with the person, whatever becomes of the key.
type Filing struct {
	// Name is where new data goes.
	Name PersonID
	// Former are other names whose memories are the person's, as after two entries were merged.
	Former []PersonID
}

// SetFilings says how each key of "people" is filed. Call it before the config is shared.
func (c *Config) SetFilings(filings map[PersonID]Filing) { c.filings = filings }

// FilingOf is how a key's holder is filed. Until SetFilings, that is under the key.
func (c *Config) FilingOf(key PersonID) Filing {
	if filing, known := c.filings[key]; known {
		return filing
	}
	return Filing{Name: key}
}

// PersonFiledAs is the key of the listed person whose data has a name, or "".
func (c *Config) PersonFiledAs(name PersonID) PersonID {
	if _, listed := c.People[name]; listed && c.FilingOf(name).Name == name {
		return name
	}
	for key, filing := range c.filings {
		if filing.Name == name {
			return key
		}
	}
	return ""
}
