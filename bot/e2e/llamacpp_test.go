package e2e

import (
	"bytes"
	"fmt"
	"image"
	pngcodec "image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

// .ci/run installs llama.cpp and SmolLM2-135M-Instruct, and sets these variables.
const (
	llamaServerVariable = "ROOST_TEST_LLAMA_SERVER"
	llamaModelVariable  = "ROOST_TEST_LLAMA_MODEL"
)

// startLlamaCpp runs a real server with a window of 2,048 tokens until the test ends.
func startLlamaCpp(t *testing.T) *url.URL {
	program := os.Getenv(llamaServerVariable)
	model := os.Getenv(llamaModelVariable)
	if program == "" || model == "" {
		report := t.Skipf
		if os.Getenv("CI") == "true" {
			report = t.Fatalf
		}
		report("set %s to llama-server and %s to the model's GGUF file, as .ci/run does", llamaServerVariable, llamaModelVariable)
	}
	var log output
	// A second thread would spin while it waits for the first, which stalls a busy machine.
	server := exec.CommandContext(t.Context(), program, "--model", model, "--host", "127.0.0.1", "--port", "0",
		"--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--no-warmup", "--chat-template-file", "testdata/tools.jinja")
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	log.await(t, "all slots are idle", 1)
	address, err := url.Parse(regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// wiretap passes requests on to a server unchanged, and records them with the answers.
type wiretap struct {
	proxy *httputil.ReverseProxy

	mu     sync.Mutex
	tapped []*tapped
}

type tapped struct {
	path, request string
	response      output
}

// copyingWriter also writes a response's body to a copy.
type copyingWriter struct {
	http.ResponseWriter
	copy io.Writer
}

func (c copyingWriter) Write(p []byte) (int, error) {
	return io.MultiWriter(c.copy, c.ResponseWriter).Write(p)
}

func (c copyingWriter) Unwrap() http.ResponseWriter { return c.ResponseWriter }

func (w *wiretap) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	record := &tapped{path: r.URL.Path, request: string(body)}
	w.mu.Lock()
	w.tapped = append(w.tapped, record)
	w.mu.Unlock()
	w.proxy.ServeHTTP(copyingWriter{out, &record.response}, r)
}

// count is how many requests had one text in their path or body, and another in their answer.
func (w *wiretap) count(asked, answered string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(w.tapped), func(t *tapped) bool {
		return !strings.Contains(t.path+t.request, asked) || !strings.Contains(t.response.String(), answered)
	}))
}

func (w *wiretap) expect(tb testing.TB, what, asked, answered string, want int) {
	tb.Helper()
	if got := w.count(asked, answered); got != want {
		tb.Errorf("%s: %d requests with %q were answered with %q, want %d", what, got, asked, answered, want)
	}
}

func (w *wiretap) log(tb testing.TB) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, record := range w.tapped {
		tb.Logf("%s %.3000s\n%s", record.path, record.request, record.response.String())
	}
}

func TestARealModelOnLlamaCpp(t *testing.T) {
	if testing.Short() {
		t.Skip("a real model is not short")
	}
	// The world makes the test parallel, so it comes first: the server must not idle through the other tests.
	w := newWorld(t)
	tap := &wiretap{proxy: httputil.NewSingleHostReverseProxy(startLlamaCpp(t))}
	front := httptest.NewServer(tap)
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
		if t.Failed() {
			tap.log(t)
		}
	})
	w.configure(
		fmt.Sprintf(`models: {providers: {llamacpp: {baseUrl: "%s/v1", models: [{id: smol, maxTokens: 32}]}}}`, front.URL),
		`agents: {defaults: {model: llamacpp/smol, params: {temperature: 0}, budget: {stepsPerTurn: 2}}}`,
		`tools: {allow: [read]}`,
	)
	w.write("workspaces/main/notes.txt", "The key is under the flowerpot.")
	w.start()
	const overflow = "exceed_context_size_error"

	t.Log("a chat message and its streamed answer")
	w.contains(w.ask(ana, "What is the capital of France?"), "Paris")
	tap.expect(t, "streaming", `"stream":true`, `"delta":{"content":" Paris"}`, 1)
	tap.expect(t, "a short request needs no window", "/props", "", 0)

	t.Log("a request with tools")
	w.ask(ben, "Read the file notes.txt")
	tap.expect(t, "the call's result", "under the flowerpot", "[DONE]", 1)

	t.Log("an overflow, and the window's discovery")
	w.ask(ana, "/new")
	w.contains(w.ask(ana, strings.Repeat("1234567890", 240)), "too long")
	tap.expect(t, "the overflow", "1234567890", overflow, 1)
	tap.expect(t, "the window", "/props", `"n_ctx":2048`, 1)

	t.Log("a refused image")
	w.ask(ana, "/new")
	var photo bytes.Buffer
	w.check(pngcodec.Encode(&photo, image.NewGray(image.Rect(0, 0, 8, 8))))
	w.tg.Say(channeltest.Utterance{From: ana, Text: "What is the capital of Italy?",
		Files: []channeltest.File{{Name: "a.png", Kind: channels.Image, Content: photo.Bytes()}}})
	w.heard("cannot see")
	w.settle()
	w.ask(ana, "What is the capital of Spain?")
	tap.expect(t, "the image", "image_url", "image input is not supported", 1)
	tap.expect(t, "the chat after the image", "Spain", "[DONE]", 1)

	t.Log("a prompt that fits the discovered window")
	w.writeSkills()
	w.ask(ana, "What is the capital of Japan?")
	tap.expect(t, "skills", "skill_search", "[DONE]", 1)
	tap.expect(t, "overflows", "", overflow, 1)
}
