package delegation

import (
	"context"
	"fmt"
	"path/filepath"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

type shareArgs struct {
	Name   string   `json:"name"`
	Agent  string   `json:"agentId"`
	Access string   `json:"access,omitempty" jsonschema:"read (default), write, or none to revoke"`
	Copy   []string `json:"copy,omitempty" jsonschema:"files and folders of yours to copy into it"`
}

func shareTool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        "share",
		Description: "Share a lasting folder with an agent while it works for you. All your users can read it. For one task's files, use needsFiles of sessions_spawn.",
		Groups:      []config.ToolPattern{tools.GroupSessions}, Effect: tools.External, Flow: tools.FlowOf(shareFlow),
		Literal: []string{"access"},
		Unavailable: func(c *tools.Caller) string {
			switch {
			case len(Callable(c)) == 0:
				return "there is no other agent to share with"
			case c.Item.From.OnTrial():
				return "the other agents see your workspace already"
			}
			return whyNoSpawning(c)
		},
	}, share)
}

func shareFlow(_ *tools.Caller, args shareArgs) tools.Flow {
	if args.Access == "none" {
		return tools.Flow{}
	}
	return tools.Flow{Target: tools.Sharing()}
}

func share(_ context.Context, c *tools.Caller, args shareArgs) (tools.Result, error) {
	with, err := Resolve(c, args.Agent)
	if err != nil {
		return tools.Result{}, err
	}
	grant := store.Share{Owner: c.Item.Agent, Name: args.Name, With: with, Writable: args.Access == "write"}
	if err := CheckShare(grant); err != nil {
		return tools.Result{}, err
	}
	if err := c.Store.View(func(tx *store.Tx) error { return keepStanding(tx, &grant, args.Access) }); err != nil {
		return tools.Result{}, err
	}
	switch args.Access {
	case "", "read", "write":
	case "none":
		return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
			_, err := tx.DeleteShare(grant)
			return tools.Textf("%s no longer has %s.", with, args.Name), err
		}}, nil
	default:
		return tools.Result{}, invalid.Errorf("access must be read, write or none")
	}
	folder := workspace.SharedFolder(c.Config.Home, grant)
	var copied []string
	for _, path := range args.Copy {
		copied = append(copied, filepath.Base(filepath.Join("/", path)))
		if err := copyInto(folder, c, path); err != nil {
			return tools.Result{}, fmt.Errorf("nothing was shared: %w", err)
		}
	}
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		return tools.Textf("You and %s both see the folder at %s.", with, folder.Path), tx.PutShareFor(c.Item.From.Sender, grant, copied)
	}}, nil
}

func copyInto(folder workspace.Folder, c *tools.Caller, path string) error {
	from, err := c.Folders.Locate(path)
	if err != nil {
		return err
	}
	if from.Folder == c.Folders.Private || from.Folder == c.Folders.Results || c.Team != nil && from.Folder != c.Folders.Workspace {
		return invalid.Errorf("%s is private, and all your users could read the copy: give it to the task in needsFiles of %s", path, SpawnTool)
	}
	return c.Copy(from, workspace.File{Folder: folder, Name: filepath.Base(from.Path())})
}

// keepStanding lets an agent add files to a folder that the operator has shared, but not change its terms.
func keepStanding(tx *store.Tx, grant *store.Share, access string) error {
	held, err := tx.Shares(grant.With)
	if err != nil {
		return err
	}
	for _, s := range held {
		if !s.Standing || s.Owner != grant.Owner || s.Name != grant.Name {
			continue
		}
		if access == "none" || access != "" && grant.Writable != s.Writable {
			return invalid.Errorf("%s was shared with `roost share`, and only that can change its access; leave access out, or use another name", s.Name)
		}
		*grant = s
	}
	return nil
}

// CheckShare refuses a share that makes no sense.
func CheckShare(s store.Share) error {
	if s.With == s.Owner {
		return invalid.Errorf("name another agent: an agent's own copies see its folders already")
	}
	return invalid.Wrap(config.CheckName(s.Name))
}
