// Package media is the tools that make pictures and speech. Each is offered only to an agent that has a model for it.
package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"roost/agents/model"
	"roost/agents/picture"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// ImageTool is the name of the tool that draws.
const ImageTool config.ToolName = "image_generate"

const (
	// imagesDir, where the agent's new files go, holds the pictures that it has made.
	imagesDir  = "images"
	maxSources = 8
)

// Tools lists the package's tools.
func Tools() []tools.Tool { return []tools.Tool{imageTool(), speechTool()} }

type imageArgs struct {
	Prompt string   `json:"prompt" jsonschema:"the whole picture, or the change to make"`
	Images []string `json:"images,omitempty" jsonschema:"paths of pictures to edit or draw from"`
	Size   string   `json:"size,omitempty" jsonschema:"such as 1024x1024, 1536x1024 or 1024x1536"`
}

func imageTool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        ImageTool,
		Description: "Make or edit a picture, and save it as a file.",
		Groups:      []config.ToolPattern{tools.GroupMedia},
		Effect:      tools.External, // it costs money
		Unavailable: func(c *tools.Caller) string {
			if c.Agent().ImageModel == "" {
				return "the agent has no imageGenerationModel"
			}
			return tools.NeedsState(c)
		},
		Flow: tools.FlowOf(imageFlow),
	}, generateImage)
}

// imageFlow is outward: the call can upload any picture in the caller's folders, to a provider that sees nothing else of the conversation.
func imageFlow(c *tools.Caller, args imageArgs) tools.Flow {
	flow := tools.Flow{Target: store.Target{Tool: ImageTool}}
	for _, path := range args.Images {
		if file, err := c.Folders.Locate(path); err == nil {
			flow.Reads = append(flow.Reads, file.Path())
			if workspace.IsAttachment(file.Name) {
				flow.Brings = tools.Malleable
			}
		}
	}
	return flow
}

func generateImage(ctx context.Context, c *tools.Caller, args imageArgs) (tools.Result, error) {
	if strings.TrimSpace(args.Prompt) == "" {
		return tools.Result{}, errors.New("the prompt is empty: describe the picture")
	}
	if len(args.Images) > maxSources {
		return tools.Result{}, fmt.Errorf("give at most %d images", maxSources)
	}
	drawing := model.Drawing{Prompt: args.Prompt, Size: strings.ReplaceAll(args.Size, "×", "x")}
	outside := false
	for _, path := range args.Images {
		source, err := openSource(ctx, c, path)
		if err != nil {
			return tools.Result{}, fmt.Errorf("%s cannot be used: %w", path, err)
		}
		defer source.Close()
		drawing.Sources = append(drawing.Sources, source.Upload)
		outside = outside || source.outside
	}
	drawn, err := c.Media.Draw(ctx, drawing)
	if err != nil {
		return tools.Result{}, fmt.Errorf("no picture was made: %w", err)
	}
	return keepDrawn(ctx, c, io.NewSectionReader(bytes.NewReader(drawn), 0, int64(len(drawn))), outside)
}

// source is a picture to draw from. It must be closed.
type source struct {
	model.Upload
	io.Closer
	outside bool
}

func openSource(ctx context.Context, c *tools.Caller, path string) (source, error) {
	located, err := c.Folders.Locate(path)
	if err != nil {
		return source{}, err
	}
	outside, err := c.IsOutside(located)
	if err != nil {
		return source{}, err
	}
	file, info, err := located.Open()
	if err != nil {
		return source{}, err
	}
	fitted, err := c.Pictures.Fit(ctx, io.NewSectionReader(file, 0, info.Size()), picture.ForEditing())
	if err != nil {
		file.Close()
		return source{}, err
	}
	upload := model.Upload{Name: "image" + fitted.Format.Extension(), MIME: string(fitted.Format), Content: fitted.Content}
	return source{Upload: upload, Closer: file, outside: outside}, nil
}

// keepDrawn saves a new picture whole, and shows it to the model.
func keepDrawn(ctx context.Context, c *tools.Caller, drawn *io.SectionReader, outside bool) (tools.Result, error) {
	image, note, err := c.Show(ctx, drawn, outside)
	if err != nil {
		return tools.Result{}, fmt.Errorf("what the provider sent cannot be used: %w", err)
	}
	digest, _ := tools.ResultDigest(io.NewSectionReader(drawn, 0, drawn.Size())) // it is in memory
	name := filepath.Join(imagesDir, digest+picture.FormatOf(drawn).Extension())
	file := workspace.File{Folder: c.Folders.Start(), Name: name}
	if err := c.Save(file, drawn, outside); err != nil {
		return tools.Result{}, err
	}
	text := fmt.Sprintf("Saved as %s (%s). Nobody else sees it until you send the file with the message tool.", file.Path(), note)
	return tools.Result{Text: text, Images: []store.Image{image}}, nil
}
