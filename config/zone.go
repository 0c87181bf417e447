package config

import (
	"time"
	_ "time/tzdata" // a static binary may run where there is no zone database

	"roost/internal/invalid"
)

// Zone is a time zone by its IANA name. The zero value means "not stated".
type Zone struct{ location *time.Location }

// Or returns z, or fallback if z is not stated.
func (z Zone) Or(fallback Zone) Zone {
	if z.location == nil {
		return fallback
	}
	return z
}

// Location is UTC for a zone that is not stated.
func (z Zone) Location() *time.Location { return z.Or(Zone{time.UTC}).location }

func (z Zone) String() string { return z.Location().String() }

// MarshalText writes the zone's name.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText loads a zone by name.
func (z *Zone) UnmarshalText(text []byte) error {
	location, err := time.LoadLocation(string(text))
	if err != nil {
		return invalid.Errorf("%q is not a time zone: use a name like Europe/Lisbon or UTC", text)
	}
	z.location = location
	return nil
}
