//go:build linux

// Package bench measures the built binary between stand-ins for the platforms and the model.
// Each benchmark does a fixed amount of work once; -count repeats it. docs/performance.md has the figures.
package bench

import (
	"cmp"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"testing"

	"roost/bot/cli"
)

const (
	// binaryVariable names the binary to measure, if it is already built.
	binaryVariable = "ROOST_BINARY"
	// profileVariable names a file for the CPU profile of the last gateway, with its allocations beside it in FILE.allocs.
	profileVariable = "ROOST_PROFILE"
	// scratchVariable names a folder in which the large store is kept from one run to the next.
	scratchVariable = "ROOST_SCRATCH"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "run" {
		os.Exit(profiledGateway(os.Getenv(profileVariable)))
	}
	must(flag.Set("test.benchtime", "1x"))
	if flag.Parse(); flag.Lookup("test.bench").Value.String() == "" {
		m.Run()
		return
	}
	debug.SetGCPercent(400) // the stand-ins share the cores with what is measured
	scratch, err := os.MkdirTemp("", "roost-bench")
	must(cmp.Or(err, os.Setenv(scratchVariable, cmp.Or(os.Getenv(scratchVariable), scratch))))
	defer os.RemoveAll(scratch)
	if os.Getenv(binaryVariable) == "" {
		binary := filepath.Join(scratch, "roost")
		build := exec.Command("go", "build", "-o", binary, "roost")
		build.Stderr = os.Stderr
		must(cmp.Or(build.Run(), os.Setenv(binaryVariable, binary)))
	}
	m.Run()
}

// profiledGateway is `roost run` in this binary, since the product has no profiler in it.
func profiledGateway(file string) int {
	cpu, err := os.Create(file)
	allocations, failed := os.Create(file + ".allocs")
	must(cmp.Or(err, failed, pprof.StartCPUProfile(cpu)))
	status := cli.Main()
	pprof.StopCPUProfile()
	must(pprof.Lookup("allocs").WriteTo(allocations, 0))
	return status
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// full is the size that a target names, or a tenth of it with -short.
func full(size int) int {
	if testing.Short() {
		return size / 10
	}
	return size
}

// atSizes runs a benchmark at a tenth of a size, and then at the whole.
func atSizes(b *testing.B, size int, run func(b *testing.B, size int)) {
	for _, size := range []int{size / 10, size} {
		b.Run(strconv.Itoa(size), func(b *testing.B) { run(b, size) })
	}
}
