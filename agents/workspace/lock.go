package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"roost/config"
	"roost/internal/filelock"
)

// lockPatience is far longer than any change takes, so it runs out only if the holder's node is frozen.
const lockPatience = 30 * time.Second

var errFolderBusy = errors.New("another change to this folder has not finished: try again in a minute")

// Lock is for a change that rests on what it reads in the folder. It keeps other such changes out, on every node.
// The holder must lock no second folder.
func (f Folder) Lock(ctx context.Context, home config.Home) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, errFolderBusy)
	defer cancel()
	// The folders share 256 locks, which commands cannot reach, and which never need to be deleted.
	sum := sha256.Sum256([]byte(f.Path))
	return filelock.Wait(ctx, home.LockFile(fmt.Sprintf("folder-%02x", sum[0])))
}
