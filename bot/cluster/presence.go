package cluster

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"roost/config"
	"roost/internal/filelock"
	"roost/store"
)

// Each node holds a lock on a file in the home for as long as its process lives. Another
// that sees the lock knows that they have the same volume, and that locks work across it.

const presenceSuffix = ".lock"

func presenceFile(home config.Home, node store.NodeID) string {
	return filepath.Join(home.NodesDir(), string(node)+presenceSuffix)
}

// EndpointFile is where a node tells the commands on its own machine how to reach it.
func EndpointFile(home config.Home, node store.NodeID) string {
	return filepath.Join(home.NodesDir(), string(node)+".json")
}

// present reports that a node's process holds its lock.
func present(home config.Home, node store.NodeID) bool {
	held, _ := filelock.Held(presenceFile(home, node)) // a file that is not there is not held
	return held
}

// gone reports that a node's process is sure not to hold its lock. If the file cannot be checked, the node is neither present nor gone.
func gone(home config.Home, node store.NodeID) bool {
	held, err := filelock.Held(presenceFile(home, node))
	return err == nil && !held || errors.Is(err, fs.ErrNotExist)
}

// showPresence takes a node's lock. It returns the file's inode, and how to undo it.
func showPresence(home config.Home, node store.NodeID) (inode uint64, withdraw func(), err error) {
	if err := os.MkdirAll(home.NodesDir(), 0o700); err != nil {
		return 0, nil, err
	}
	unlock, err := filelock.Lock(presenceFile(home, node))
	if err != nil {
		return 0, nil, err
	}
	return inodeOf(presenceFile(home, node)), func() {
		removeFiles(home, node)
		unlock()
	}, nil
}

// inodeOf is zero for a file that is not there.
func inodeOf(file string) uint64 {
	info, err := os.Stat(file)
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}

func removeFiles(home config.Home, node store.NodeID) {
	_ = errors.Join(os.Remove(presenceFile(home, node)), os.Remove(EndpointFile(home, node))) // sweep gets what is left
}

// nodesWithFiles lists the nodes that have a file in the home, dead or alive.
func nodesWithFiles(home config.Home) []store.NodeID {
	entries, _ := os.ReadDir(home.NodesDir()) // there may be none yet
	var nodes []store.NodeID
	for _, entry := range entries {
		if name, isPresence := strings.CutSuffix(entry.Name(), presenceSuffix); isPresence {
			nodes = append(nodes, store.NodeID(name))
		}
	}
	return nodes
}

// NodesOnThisMachine lists the live nodes that a command can reach over loopback.
func NodesOnThisMachine(home config.Home) []store.NodeID {
	host, _ := os.Hostname()
	var nodes []store.NodeID
	for _, node := range nodesWithFiles(home) {
		if node.Host() == host && present(home, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// sweep deletes the files that dead processes have left. A new file may be one that is about to be locked.
func sweep(home config.Home) {
	for _, node := range nodesWithFiles(home) {
		info, err := os.Stat(presenceFile(home, node))
		if err == nil && time.Since(info.ModTime()) > time.Minute && gone(home, node) {
			removeFiles(home, node)
		}
	}
}
