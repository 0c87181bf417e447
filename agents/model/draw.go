package model

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"roost/config"
	"roost/config/catalogue"
	"roost/store"
)

const (
	drawTimeout = 5 * time.Minute
	// drawnTokens is about what OpenAI counts for a picture of high quality.
	drawnTokens = 4000
)

// Drawing asks for one picture.
type Drawing struct {
	Prompt string
	// Size is such as "1024x1536". Empty leaves it to the provider.
	Size string
	// Sources are the pictures to change or to draw from. Without any, the picture is new.
	Sources []Upload
}

// Draw makes a picture through the Images API. The usage is also set beside an error, if the call may have been charged for.
func (p *Pool) Draw(ctx context.Context, ref config.ModelRef, drawing Drawing) ([]byte, store.Usage, error) {
	call, err := p.mediaCall(ref, drawTimeout)
	if err != nil {
		return nil, store.Usage{}, err
	}
	body, err := call.postDrawing(ctx, drawing)
	if err != nil {
		return nil, store.Usage{}, err
	}
	var answer struct {
		Data [1]struct {
			Base64 string `json:"b64_json"`
			URL    string `json:"url"`
		} `json:"data"`
		Usage mediaUsage `json:"usage"`
	}
	_ = json.Unmarshal(body, &answer) // a usage of another shape is no reason to lose the picture
	drawn := answer.Data[0]
	if drawn.Base64 == "" && drawn.URL == "" {
		return nil, store.Usage{}, call.unexpected("picture", body)
	}
	usage := call.priceDrawing(answer.Usage, drawing)
	if drawn.Base64 == "" {
		var inline bool
		_, drawn.Base64, inline = strings.Cut(drawn.URL, ";base64,")
		if !inline { // fetching it would send the gateway to a server that nobody configured
			return nil, usage, call.failed(failf(Rejected, "the server sent a link to the picture, and not b64_json"))
		}
	}
	picture, err := base64.StdEncoding.DecodeString(drawn.Base64)
	if err != nil {
		return nil, usage, call.failed(failf(Rejected, "the picture is not in base64: %w", err))
	}
	return picture, usage, nil
}

func (c mediaCall) postDrawing(ctx context.Context, drawing Drawing) ([]byte, error) {
	request := fields{"prompt": marshal(drawing.Prompt)}
	if drawing.Size != "" {
		request["size"] = marshal(drawing.Size)
	}
	if !strings.Contains(c.model.ID, "gpt-image") { // those models refuse the field, and always answer so
		request["response_format"] = marshal("b64_json")
	}
	switch len(drawing.Sources) {
	case 0:
		return c.postJSON(ctx, "/images/generations", request)
	case 1:
		return c.postForm(ctx, "/images/edits", request, "image", drawing.Sources...)
	default:
		return c.postForm(ctx, "/images/edits", request, "image[]", drawing.Sources...)
	}
}

func (c mediaCall) priceDrawing(reported mediaUsage, drawing Drawing) store.Usage {
	estimate := catalogue.Tokens{Input: EstimateTokens(drawing.Prompt) + len(drawing.Sources)*imageWeight.tokens(), Output: drawnTokens}
	return c.price(reported, estimate, catalogue.Media{Images: 1})
}
