package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// render turns a result into text.
func render(result *sdk.CallToolResult) string {
	var parts []string
	binary := false
	omit := func(what, mimeType string, data []byte) {
		parts = append(parts, fmt.Sprintf("[%s not shown: %s, %d bytes]", what, cmp.Or(mimeType, "unknown type"), len(data)))
		binary = true
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ImageContent:
			omit("image", content.MIMEType, content.Data)
		case *sdk.AudioContent:
			omit("audio", content.MIMEType, content.Data)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", content.Name, content.URI, content.Description)))
		case *sdk.EmbeddedResource:
			if resource := content.Resource; resource != nil && resource.Blob != nil {
				omit(resource.URI, resource.MIMEType, resource.Blob)
			} else if resource != nil {
				parts = append(parts, resource.URI+":\n"+resource.Text)
			}
		}
	}
	// Beside a binary, structured content tends to hold the same bytes in base64.
	if structured := result.StructuredContent; structured != nil && !binary && !mirrored(structured, parts) {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(structured) // it came as JSON
		parts = append(parts, strings.TrimSpace(out.String()))
	}
	return strings.Join(parts, "\n")
}

// mirrored reports that the text says it all already: as JSON, or as the value of the only field.
func mirrored(structured any, texts []string) bool {
	object, _ := structured.(jsonObject)
	return slices.ContainsFunc(texts, func(text string) bool {
		for _, value := range object {
			if len(object) == 1 && value == text {
				return true
			}
		}
		return strings.IndexAny(text, "{[") == 0 && json.Valid([]byte(text))
	})
}
