package model

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"roost/config"
)

const transcriptionTimeout = 3 * time.Minute

// Transcribe turns speech into text. Servers tell the format by the ending of the file's name.
func (p *Pool) Transcribe(ctx context.Context, ref config.ModelRef, name string, audio io.Reader) (string, error) {
	id, model := ref.Split()
	provider, known := p.providers[id]
	if !known {
		return "", fmt.Errorf("%s is not a model of any configured provider", ref)
	}
	settings := openai.DefaultConfig(provider.APIKey.Reveal())
	settings.BaseURL = provider.BaseURL
	settings.HTTPClient = providerClient{provider}
	ctx, cancel := context.WithTimeout(ctx, transcriptionTimeout)
	defer cancel()
	response, err := openai.NewClientWithConfig(settings).CreateTranscription(ctx, openai.AudioRequest{Model: model, FilePath: name, Reader: audio})
	if err != nil {
		return "", fmt.Errorf("%s: %w", ref, printable(err, provider.Provider))
	}
	return strings.TrimSpace(response.Text), nil
}

// providerClient makes the library's requests as the provider makes its own.
type providerClient struct{ *provider }

func (c providerClient) Do(request *http.Request) (*http.Response, error) { return c.send(request) }
