package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"time"

	"roost/config"
	"roost/config/catalogue"
	"roost/store"
)

// This file is what the calls for transcription, speech and images have in common. None of them streams or is retried.

const maxMediaBytes = 48 << 20

// Upload is a file for a model. Servers tell its format by the ending of its name, or by its type.
type Upload struct {
	Name, MIME string
	Content    *io.SectionReader
}

// mediaCall is bound to the model that is to answer it.
type mediaCall struct {
	ref      config.ModelRef
	provider *provider
	model    config.Model
	timeout  time.Duration
}

func (p *Pool) mediaCall(ref config.ModelRef, timeout time.Duration) (mediaCall, error) {
	id, _ := ref.Split()
	provider, known := p.providers[id]
	if !known {
		return mediaCall{}, fmt.Errorf("%s is not a model of any configured provider", ref)
	}
	return mediaCall{ref: ref, provider: provider, model: p.models.DescribeMedia(ref), timeout: max(timeout, provider.Timeout.Std())}, nil
}

// withSettings adds the model's id to a request, and lays the model's extraBody over it.
func (c mediaCall) withSettings(request fields) fields {
	request["model"] = marshal(c.model.ID)
	maps.Copy(request, fields(c.model.Params.ExtraBody))
	maps.DeleteFunc(request, func(_ string, value json.RawMessage) bool { return !present(value) })
	return request
}

func (c mediaCall) postJSON(ctx context.Context, path string, request fields) ([]byte, error) {
	body := marshal(c.withSettings(request))
	return c.post(ctx, path, "application/json", bytes.NewReader(body), int64(len(body)))
}

// postForm sends files under one field's name, without holding them in memory.
func (c mediaCall) postForm(ctx context.Context, path string, request fields, field string, files ...Upload) ([]byte, error) {
	var (
		framing bytes.Buffer // takes every write
		parts   []io.Reader
		length  int64
	)
	cut := func() {
		length += int64(framing.Len())
		parts = append(parts, bytes.NewReader(bytes.Clone(framing.Bytes())))
		framing.Reset()
	}
	form := multipart.NewWriter(&framing)
	for name, value := range c.withSettings(request) {
		text := string(value)
		_ = json.Unmarshal(value, &text) // what is not a string goes as it is written
		_ = form.WriteField(name, text)
	}
	for _, file := range files {
		_, _ = form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(field, file.Name)},
			"Content-Type":        {cmp.Or(file.MIME, "application/octet-stream")},
		})
		cut()
		parts = append(parts, io.NewSectionReader(file.Content, 0, file.Content.Size()))
		length += file.Content.Size()
	}
	_ = form.Close()
	cut()
	return c.post(ctx, path, form.FormDataContentType(), io.MultiReader(parts...), length)
}

// post returns the body of a good answer. Its error is ctx's if that ended the call, and is otherwise an [*Error].
func (c mediaCall) post(ctx context.Context, path, contentType string, body io.Reader, length int64) ([]byte, error) {
	timed, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(timed, http.MethodPost, c.provider.BaseURL+path, body)
	if err != nil {
		return nil, c.failed(failf(Rejected, "baseUrl is not a valid URL")) // err would quote it, password and all
	}
	request.ContentLength = length
	request.Header.Set("Content-Type", contentType)
	if key := c.provider.APIKey.Reveal(); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	answer, failure := c.exchange(request)
	switch {
	case failure == nil:
		return answer, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case timed.Err() != nil:
		return nil, c.failed(failf(Outage, "no answer came within %v", c.timeout))
	default:
		return nil, c.failed(failure)
	}
}

func (c mediaCall) exchange(request *http.Request) ([]byte, *Error) {
	response, err := c.provider.send(request)
	if err != nil {
		return nil, unreachable(request.URL.Host, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		return nil, classifyStatus(response, reason)
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxMediaBytes+1))
	if err != nil {
		return nil, failf(Outage, "the answer broke off: %w", err)
	}
	if len(answer) > maxMediaBytes {
		return nil, failf(Rejected, "the answer is larger than %d MiB", maxMediaBytes>>20)
	}
	return answer, nil
}

// failed names the model in a failure, and takes the provider's secrets out.
func (c mediaCall) failed(failure *Error) error {
	failure.Model = c.ref
	failure.Err = printable(failure.Err, &c.provider.Provider)
	return failure
}

// unexpected is for a good status with a body that is not what was asked for.
func (c mediaCall) unexpected(wanted string, body []byte) error {
	return c.failed(failf(Rejected, "the server sent no %s (is baseUrl right?) but %.200q", wanted, body))
}

// mediaUsage is what a provider says that a call consumed. Most say nothing.
type mediaUsage struct {
	Input   int      `json:"input_tokens"`
	Output  int      `json:"output_tokens"`
	Seconds float64  `json:"seconds"`
	Cost    *float64 `json:"cost"`
}

// price books one call. estimate stands in for a count of tokens, so that the caps in tokens hold for every model.
func (c mediaCall) price(reported mediaUsage, estimate catalogue.Tokens, media catalogue.Media) store.Usage {
	tokens := catalogue.Tokens{Input: max(reported.Input, 0), Output: max(reported.Output, 0)}
	usage := store.Usage{Calls: 1, Estimated: tokens == catalogue.Tokens{}}
	if usage.Estimated {
		tokens = estimate
	}
	usage.Input = tokens.Input
	usage.Output = tokens.Output
	switch {
	case reported.Cost != nil && *reported.Cost >= 0:
		usage.SetCost(*reported.Cost)
	case c.model.Cost != nil:
		usage.SetCost(c.model.Cost.Of(tokens) + c.model.Cost.OfMedia(media))
	case c.provider.MayCharge():
		usage.SetCost(config.EstimatedCost().Of(tokens))
		usage.EstimatedCalls = 1
	}
	return usage
}
