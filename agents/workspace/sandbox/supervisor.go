package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// parentFD is the first of exec.Cmd's ExtraFiles.
const parentFD = 3

// unavailableError is the kernel's reason for not confining a process.
type unavailableError struct{ error }

func reportOf(status int, err error) report {
	if err != nil {
		return report{Failure: err.Error(), Unavailable: errors.As(err, new(unavailableError))}
	}
	return report{Status: status}
}

func supervisorMain() {
	syscall.CloseOnExec(parentFD)
	// The gateway may be gone, and then nobody is left to tell.
	_ = json.NewEncoder(os.NewFile(parentFD, "gateway")).Encode(reportOf(supervise()))
}

// supervise runs the job that comes on standard input, and returns its exit status.
func supervise() (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // the input ends when the gateway cancels the command, or dies
		stop()
	}()
	if err := adoptOrphans(); err != nil {
		return 0, err
	}

	if err := os.MkdirAll(j.TempRoot, 0o700); err != nil {
		return 0, err
	}
	temp, err := os.MkdirTemp(j.TempRoot, "")
	if err != nil {
		return 0, err
	}
	defer remove(temp)
	j.Write = append(j.Write, temp)
	j.Env = j.environment(temp)

	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	start := startConfined
	if j.Unconfined {
		start = startUnconfined
	}
	processes, err := start(ctx, j)
	if err != nil {
		return 0, err
	}
	processes.reap()
	for !processes.shellEnded && ctx.Err() == nil {
		select {
		case <-exits:
		case <-ctx.Done():
		}
		processes.reap()
	}
	stop()
	processes.kill()
	return processes.status, nil
}

func startUnconfined(_ context.Context, j job) (*tree, error) {
	command := exec.Command(shell, "-c", j.Script)
	command.Dir = j.Dir
	command.Env = j.Env
	return startTree(command)
}

// environment is all that a command finds set.
func (j job) environment(temp string) []string {
	open := slices.Concat([]string{"/usr"}, j.Read, j.Write)
	search := slices.DeleteFunc(filepath.SplitList(j.SearchPath), func(dir string) bool {
		return !j.Unconfined && !withinAny(dir, open)
	})
	for _, dir := range []string{"/usr/local/bin", "/usr/bin", "/bin"} {
		if !slices.Contains(search, dir) {
			search = append(search, dir)
		}
	}
	clean := []string{
		"PATH=" + strings.Join(search, ":"), "HOME=" + temp, "TMPDIR=" + temp, "LANG=C.UTF-8", "TERM=dumb",
		"GIT_CONFIG_NOSYSTEM=1",       // /etc/gitconfig may hold tokens, and git stops if it cannot read it
		"TAR_OPTIONS=--no-same-owner", // not even root may give files away
	}
	return (&exec.Cmd{Env: append(clean, j.Env...)}).Environ() // the last value of a name wins
}

// remove deletes a folder, even if the command made parts of it read-only.
// A failure must not take the place of the command's outcome, so it joins the output.
func remove(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is left
		}
		return nil
	})
	if err := os.RemoveAll(dir); err != nil {
		fmt.Printf("\n[the temporary folder was not removed: %v]\n", err)
	}
}

// withinAny reports whether a path is one of some folders, or inside one.
func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}

func within(path, folder string) bool {
	name, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(name)
}
