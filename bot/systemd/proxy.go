package systemd

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"roost/config"
)

// ShellProxy returns the proxy variables that this process has and the home's .env file lacks.
// Every user can read a unit, so the variables with credentials are returned apart from the rest.
func ShellProxy(home config.Home) (plain, secret map[string]string, err error) {
	saved, err := config.ReadVariables(home.Dir)
	// Anyone may print the unit for another user's home.
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, nil, err
	}
	plain = map[string]string{}
	secret = map[string]string{}
	for _, upper := range config.ProxyVariables() {
		lower := strings.ToLower(upper)
		value := strings.TrimSpace(cmp.Or(os.Getenv(lower), os.Getenv(upper)))
		switch {
		case value == "" || saved[upper] != "" || saved[lower] != "":
		case strings.Contains(value, "@"):
			secret[upper] = value
		default:
			plain[upper] = value
		}
	}
	return plain, secret, nil
}
