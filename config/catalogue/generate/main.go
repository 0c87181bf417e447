// Command generate writes the catalogue's data from the api.json that models.dev publishes.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"roost/config"
	"roost/config/catalogue"
)

func main() {
	from := flag.String("from", "https://models.dev/api.json", "the URL or file to read")
	out := flag.String("out", "config/catalogue/models.txt", "the file to write")
	date := flag.String("date", time.Now().Format(time.DateOnly), "the day on which the source was current")
	flag.Parse()
	if err := run(*from, *out, *date); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(from, out, date string) error {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return fmt.Errorf("-date: %w", err)
	}
	text, err := read(from)
	if err != nil {
		return err
	}
	var published source
	if err := json.Unmarshal(text, &published); err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	var services []catalogue.Service
	for _, preset := range config.Presets() {
		if service := preset.Facts().Service; service != "" {
			services = append(services, service)
		}
	}
	data, err := published.render(services, date)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	return os.WriteFile(out, []byte(data), 0o644)
}

func read(from string) ([]byte, error) {
	if !strings.Contains(from, "://") {
		return os.ReadFile(from)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", from, response.Status)
	}
	return io.ReadAll(response.Body)
}
