package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"

	"roost/internal/invalid"
)

// Files are a home's config file and .env, byte for byte as they were at one moment. One that is absent is empty.
type Files struct {
	Config, Env string
}

// ReadFiles reads a home's two files. Only a config file that the user has named must exist.
func ReadFiles(home Home) (Files, error) {
	text, err := os.ReadFile(home.ConfigFile)
	absent := errors.Is(err, fs.ErrNotExist)
	if absent && home.NamedConfig() {
		return Files{}, invalid.Wrap(err)
	}
	if err != nil && !absent {
		return Files{}, err
	}
	env, err := readEnvFile(home)
	return Files{Config: string(text), Env: env}, err
}

// Load is the config that the files give.
func (f Files) Load(home Home) (*Config, error) {
	env, err := decodeEnvironment(home, f.Env)
	if err != nil {
		return nil, err
	}
	c, err := parse(home, env, []byte(f.Config))
	if err != nil {
		return nil, err
	}
	c.source.files = f
	c.source.filesDigest = f.Digest()
	return c, nil
}

// Digest is how nodes tell that they have the same two files.
func (f Files) Digest() string {
	sum := sha256.Sum256([]byte(f.Config + "\x00" + f.Env))
	return hex.EncodeToString(sum[:])
}

// Files are those that the config was loaded from. A config that was composed or drafted has none.
func (c *Config) Files() Files { return c.source.files }

// Digest is that of Files.
func (c *Config) Digest() string { return c.source.filesDigest }
