package config

const redacted = "[secret]"

// Secret is a token or key. It prints, logs and marshals as a placeholder.
type Secret string

// Reveal returns the secret itself, for the one request that needs it.
func (s Secret) Reveal() string { return string(s) }

func (s Secret) String() string { return redacted }

// GoString covers %#v.
func (s Secret) GoString() string { return redacted }

// MarshalText covers JSON and structured logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
