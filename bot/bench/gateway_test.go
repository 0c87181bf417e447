//go:build linux

package bench

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"roost/config"
)

const token = "token-of-the-benchmarks"

// gateway is a home, its model, and the process that serves it.
type gateway struct {
	*testing.B
	home    config.Home
	model   *model
	client  *http.Client
	url     string
	process *exec.Cmd
	stopped chan struct{}
}

// newGateway writes a config with the default settings, but for limits on rates and spending. A section replaces the usual one of its name.
func newGateway(b *testing.B, sections ...string) *gateway {
	dir := b.TempDir()
	g := &gateway{
		B: b, home: config.Home{Dir: dir, ConfigFile: filepath.Join(dir, "roost.yaml")}, model: newModel(b),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}, Timeout: patience},
	}
	text := "\n" + strings.Join(sections, "\n") + "\n"
	for _, section := range []string{
		fmt.Sprintf("models: {providers: {local: {baseUrl: %q}}}", g.model.url),
		"agents: {" + agentDefaults + "}",
		"gateway: {" + gatewayKeys + "}",
	} {
		if name, _, _ := strings.Cut(section, ":"); !strings.Contains(text, "\n"+name+":") {
			text += section + "\n"
		}
	}
	g.check(cmp.Or(g.home.Create(), os.WriteFile(g.home.ConfigFile, []byte(text), 0o600)))
	b.ReportMetric(0, "ns/op")
	b.Cleanup(g.stop)
	return g
}

const (
	agentDefaults = "defaults: {model: local/light, budget: {tokensPerDay: 2000000000}}"
	gatewayKeys   = `listen: "127.0.0.1:0", completionsPerMinute: 10000000, token: ` + token
)

func (g *gateway) check(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *gateway) command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Getenv(binaryVariable), args...)
	cmd.Env = []string{"ROOST_HOME=" + g.home.Dir, "HOME=" + g.home.Dir, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// start runs the gateway, and waits until it serves and so many accounts are connected.
func (g *gateway) start(accounts int) *gateway {
	g.process, g.stopped = g.command("run"), make(chan struct{})
	if profile := os.Getenv(profileVariable); profile != "" {
		g.process.Path, g.process.Env = "/proc/self/exe", append(g.process.Env, profileVariable+"="+profile)
	}
	log, err := g.process.StderrPipe()
	g.check(cmp.Or(err, g.process.Start()))
	lines := bufio.NewScanner(log)
	for awaited := accounts + 1; awaited > 0; {
		if !lines.Scan() {
			close(g.stopped)
			g.Fatal("the gateway did not start")
		}
		if _, rest, running := strings.Cut(lines.Text(), " api="); running {
			g.url, awaited = strings.Fields(rest)[0], awaited-1
		} else if strings.Contains(lines.Text(), "msg=connected") {
			awaited--
		} else if !strings.Contains(lines.Text(), "level=") {
			g.Log(lines.Text())
		}
	}
	go func() {
		defer close(g.stopped)
		for lines.Scan() {
			if !strings.Contains(lines.Text(), "level=INFO") && !strings.Contains(lines.Text(), "no bot is configured") {
				g.Log(lines.Text())
			}
		}
	}()
	return g
}

func (g *gateway) stop() {
	if g.process != nil && g.process.Process != nil {
		err := g.process.Process.Signal(syscall.SIGTERM)
		<-g.stopped
		err, g.process = cmp.Or(err, g.process.Wait()), nil
		g.check(err)
	}
}

// request calls the API: with GET if there is no body.
func (g *gateway) request(path, body string) (string, error) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, g.url+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := g.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", path, response.Status, answer)
	}
	return string(answer), err
}

// cpu is the processor time that the gateway has used, in the kernel too.
func (g *gateway) cpu() time.Duration {
	var used unix.Timespec
	g.check(unix.ClockGettime(int32(^g.process.Process.Pid<<3|2), &used)) // as clock_getcpuclockid(3) makes it
	return time.Duration(used.Nano())
}

func (g *gateway) proc(name string) string {
	return fmt.Sprintf("/proc/%d/%s", g.process.Process.Pid, name)
}

// The kinds of memory. The store's file is mapped, so the pages of it that have been read count as resident, but not as heap.
const (
	resident     = "VmRSS:"
	peakResident = "VmHWM:"
	heap         = "RssAnon:"
)

func (g *gateway) megabytes(kind string) float64 {
	status, err := os.ReadFile(g.proc("status"))
	g.check(err)
	return g.numberAfter(kind, string(status)) * 1024 / 1e6
}

func (g *gateway) metric(name string) float64 {
	page, err := g.request("/metrics", "")
	g.check(err)
	return g.numberAfter("\nroost_"+name+" ", page)
}

func (g *gateway) numberAfter(label, text string) float64 {
	_, rest, found := strings.Cut(text, label)
	if !found {
		g.Fatalf("%q is missing from:\n%s", label, text)
	}
	number, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	g.check(err)
	return number
}

type timings []time.Duration

// measure times f so many times over.
func measure(times int, f func(i int)) timings {
	took := make(timings, times)
	for i := range took {
		began := time.Now()
		f(i)
		took[i] = time.Since(began)
	}
	return took
}

func (t timings) percentile(p int) float64 {
	slices.Sort(t)
	return milliseconds(t[(len(t)-1)*p/100])
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// cost is the median time of f and the gateway's mean CPU time for it, in milliseconds.
func (g *gateway) cost(times int, f func(i int)) (median, cpu float64) {
	before := g.cpu()
	median = measure(times, f).percentile(50)
	return median, milliseconds(g.cpu()-before) / float64(times)
}

// reportCost reports cost under a name.
func (g *gateway) reportCost(name string, times int, f func(i int)) {
	median, cpu := g.cost(times, f)
	g.ReportMetric(median, name+"-ms")
	g.ReportMetric(cpu, name+"-cpu-ms")
}
