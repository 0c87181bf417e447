package model

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"roost/config"
)

// ServedWindow asks a local server which context window it really gives a model, and returns what
// kind of server it is. The model must be loaded. The window is zero if the server does not say.
func (p *Pool) ServedWindow(ctx context.Context, ref config.ModelRef) (int, config.Preset) {
	id, name := ref.Split()
	server := p.providers[id]
	for _, kind := range []struct {
		preset config.Preset
		path   string
	}{
		{config.VLLM, "/v1/models"},
		{config.Ollama, "/api/ps"},
		{config.LlamaCpp, "/props?model=" + url.QueryEscape(name)},
		{config.LMStudio, "/api/v0/models"},
	} {
		// A server that is given only by its address may be any of them.
		if server.Preset == kind.preset || server.Preset == "" {
			if window := server.report(ctx, kind.path).window(name); window > 0 {
				return window, kind.preset
			}
		}
	}
	return 0, ""
}

// serverReport has the fields in which each server gives the window in use, as opposed to the most that a model could have.
type serverReport struct {
	Data []struct {
		ID       string `json:"id"`
		VLLM     int    `json:"max_model_len"`
		LMStudio int    `json:"loaded_context_length"`
	} `json:"data"`
	Ollama []struct {
		Name   string `json:"name"`
		Window int    `json:"context_length"`
	} `json:"models"`
	LlamaCpp struct {
		Window int `json:"n_ctx"`
	} `json:"default_generation_settings"`
}

func (r serverReport) window(model string) int {
	for _, m := range r.Data {
		if m.ID == model {
			return max(m.VLLM, m.LMStudio)
		}
	}
	for _, m := range r.Ollama {
		if m.Name == model || m.Name == model+":latest" {
			return m.Window
		}
	}
	return r.LlamaCpp.Window
}

// report is empty if the server has no such page.
func (p *provider) report(ctx context.Context, path string) (report serverReport) {
	const largest = 4 << 20
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(p.BaseURL, "/v1")+path, nil)
	if err != nil {
		return report
	}
	if p.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+p.APIKey.Reveal())
	}
	response, err := p.send(request)
	if err != nil {
		return report
	}
	defer response.Body.Close()
	_ = json.NewDecoder(io.LimitReader(response.Body, largest)).Decode(&report)
	return report
}
