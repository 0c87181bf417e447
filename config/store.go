package config

import "fmt"

// StoreURL is a home's store.url, for the commands that must also work while the config is invalid. ROOST_STORE_URL then has to name the database.
func StoreURL(home Home) (Secret, error) {
	c, fileErr := Load(home)
	if fileErr == nil {
		return c.Store.URL, nil
	}
	if c, err := Parse(home, nil); err == nil && c.Store.URL != "" {
		return c.Store.URL, nil
	}
	return "", fmt.Errorf("store.url cannot be read from an invalid config, so mend that or set ROOST_STORE_URL:\n%w", fileErr)
}
