package teams

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// deliverablesDir is in the private folder that the lead's agent has for whoever asked.
func deliverablesDir(home config.Home, team store.Team) string {
	private := workspace.PrivateDir(home, team.Members[0].Agent, team.Request.From.Scopes[0])
	return filepath.Join(private, fmt.Sprintf("%s-%s", team.Name, team.Created.Format("20060102-150405")))
}

// KeepDeliverables reclaims an ended team's folder by moving it, so it is never gone without having been kept.
// It returns where the files are, or "" if there were none.
func KeepDeliverables(home config.Home, team store.Team) (string, error) {
	shared, kept := workspace.TeamFolder(home, team.Name).Path, deliverablesDir(home, team)
	err := os.Remove(shared)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(kept), 0o700); err == nil {
			err = os.Rename(shared, kept)
		}
		return kept, err
	}
	team.State = store.Ended
	return Folder(home, team), nil
}

// Folder is where a team's files are: its shared folder, or where they were kept at its end, if it had any.
func Folder(home config.Home, team store.Team) string {
	if team.State != store.Ended {
		return workspace.TeamFolder(home, team.Name).Path
	}
	if _, err := os.Stat(deliverablesDir(home, team)); err != nil {
		return ""
	}
	return deliverablesDir(home, team)
}
