// Package api is the gateway's HTTP interface, and the client through which the CLI uses it.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"

	"roost/bot"
)

// Operation is something that an operator can ask of a gateway: a method of
// bot.Gateway, served at /api/NAME with JSON in and out.
type Operation[In, Out any] struct{ *operation }

// operation is an Operation without its types. All the work is done here, by reflection,
// since a copy of it for each pair of types would add a megabyte to the binary.
type operation struct {
	name string
	// safe operations change nothing, so they also answer GET.
	safe   bool
	method reflect.Value
}

func query[In, Out any](name string, method func(*bot.Gateway, context.Context, In) (Out, error)) Operation[In, Out] {
	return Operation[In, Out]{&operation{name, true, reflect.ValueOf(method)}}
}

func action[In, Out any](name string, method func(*bot.Gateway, context.Context, In) (Out, error)) Operation[In, Out] {
	return Operation[In, Out]{&operation{name, false, reflect.ValueOf(method)}}
}

func (op *operation) in() reflect.Type  { return op.method.Type().In(2) }
func (op *operation) out() reflect.Type { return op.method.Type().Out(0) }

// do takes pointers to the operation's In and Out.
func (op *operation) do(ctx context.Context, g *bot.Gateway, in, out any) error {
	results := op.method.Call([]reflect.Value{reflect.ValueOf(g), reflect.ValueOf(ctx), reflect.ValueOf(in).Elem()})
	reflect.ValueOf(out).Elem().Set(results[0])
	err, _ := results[1].Interface().(error)
	return err
}

// The operations.
var (
	Status         = query("status", (*bot.Gateway).Status)
	Traces         = query("traces", (*bot.Gateway).Traces)
	Doctor         = action("doctor", (*bot.Gateway).Doctor)
	SetAside       = query("aside", (*bot.Gateway).SetAside)
	Erase          = action("erase", (*bot.Gateway).Erase)
	RetryAside     = action("aside/retry", (*bot.Gateway).RetryAside)
	DropAside      = action("aside/drop", (*bot.Gateway).DropAside)
	Wait           = query("sessions/wait", (*bot.Gateway).Wait)
	Usage          = query("usage", (*bot.Gateway).Usage)
	Pairings       = query("pairings", (*bot.Gateway).Pairings)
	ApprovePairing = action("pairings/approve", (*bot.Gateway).ApprovePairing)
	RevokePairing  = action("pairings/revoke", (*bot.Gateway).RevokePairing)
	Approvals      = query("approvals", (*bot.Gateway).Approvals)
	Decide         = action("approvals/decide", (*bot.Gateway).Decide)
	Sessions       = query("sessions", (*bot.Gateway).Sessions)
	Transcript     = query("sessions/show", (*bot.Gateway).Transcript)
	DeleteSession  = action("sessions/delete", (*bot.Gateway).DeleteSession)
	Memories       = query("memories", (*bot.Gateway).Memories)
	DeleteMemory   = action("memories/delete", (*bot.Gateway).DeleteMemory)
	Agents         = query("agents", (*bot.Gateway).Agents)
	Agent          = query("agents/show", (*bot.Gateway).Agent)
	AddAgent       = action("agents/add", (*bot.Gateway).AddAgent)
	RemoveAgent    = action("agents/remove", (*bot.Gateway).RemoveAgent)
	Tools          = query("agents/tools", (*bot.Gateway).Tools)
	MCPServers     = action("agents/mcp", (*bot.Gateway).MCPServers)
	DescribeAgent  = action("agents/describe", (*bot.Gateway).DescribeAgent)
	Shares         = query("shares", (*bot.Gateway).Shares)
	Share          = action("shares/add", (*bot.Gateway).Share)
	Unshare        = action("shares/revoke", (*bot.Gateway).Unshare)
	Contestant     = query("compare/agent", (*bot.Gateway).Contestant)
	Try            = action("compare/try", (*bot.Gateway).Try)
	Bindings       = query("bindings", (*bot.Gateway).Bindings)
	Bind           = action("bindings/add", (*bot.Gateway).Bind)
	Unbind         = action("bindings/remove", (*bot.Gateway).Unbind)
	Jobs           = query("jobs", (*bot.Gateway).Jobs)
	Job            = query("jobs/show", (*bot.Gateway).Job)
	JobRuns        = query("jobs/runs", (*bot.Gateway).JobRuns)
	AddJob         = action("jobs/add", (*bot.Gateway).AddJob)
	EditJob        = action("jobs/edit", (*bot.Gateway).EditJob)
	PauseJob       = action("jobs/pause", (*bot.Gateway).PauseJob)
	ResumeJob      = action("jobs/resume", (*bot.Gateway).ResumeJob)
	RunJob         = action("jobs/run", (*bot.Gateway).RunJob)
	RemoveJob      = action("jobs/remove", (*bot.Gateway).RemoveJob)
	Models         = query("models", (*bot.Gateway).Models)
	TestModels     = action("models/test", (*bot.Gateway).TestModels)
)

// The operations that the console's pages are made of.
var (
	Overview    = query("overview", (*bot.Gateway).Overview)
	Live        = query("sessions/live", (*bot.Gateway).Live)
	Route       = query("route", (*bot.Gateway).Route)
	PromptFiles = query("agents/prompts", (*bot.Gateway).PromptFiles)
	SavePrompt  = action("agents/prompts/save", (*bot.Gateway).SavePrompt)
	Runs        = query("runs", (*bot.Gateway).Runs)
	Timeline    = query("runs/show", (*bot.Gateway).Timeline)
	Spending    = query("usage/chart", (*bot.Gateway).Spending)
	Format      = query("markdown", (*bot.Gateway).Format)
)

type servable interface {
	mount(*http.ServeMux, *bot.Gateway)
	describe(*document)
}

func operations() []servable {
	return append(teamOperations(),
		Overview, Live, Route, PromptFiles, SavePrompt, Runs, Timeline, Spending, Format,
		Status, Traces, Usage, Pairings, ApprovePairing, RevokePairing, Approvals, Decide,
		Sessions, Transcript, DeleteSession, Memories, DeleteMemory, Wait, Doctor, SetAside, RetryAside, DropAside, Erase,
		Agents, Agent, AddAgent, RemoveAgent, Tools, MCPServers, Bindings, Bind, Unbind, Models, TestModels,
		Jobs, Job, JobRuns, AddJob, EditJob, PauseJob, ResumeJob, RunJob, RemoveJob,
		DescribeAgent, Shares, Share, Unshare, Contestant, Try,
	)
}

func (op *operation) mount(mux *http.ServeMux, g *bot.Gateway) {
	handle := func(w http.ResponseWriter, r *http.Request) {
		in, out := reflect.New(op.in()).Interface(), reflect.New(op.out()).Interface()
		if !readJSON(w, r, in) {
			return
		}
		if err := op.do(r.Context(), g, in, out); err != nil {
			writeFailure(w, err)
		} else {
			writeJSON(w, http.StatusOK, out)
		}
	}
	mux.HandleFunc("POST /api/"+op.name, handle)
	if op.safe {
		mux.HandleFunc("GET /api/"+op.name, handle)
	}
}

// maxBody is the largest request that the API reads.
const maxBody = 4 << 20

// failure is the body of every error response.
type failure struct {
	Error string `json:"error"`
}

// readJSON takes an empty body for an empty object. If it reports false, it has answered.
func readJSON(w http.ResponseWriter, r *http.Request, into any) bool {
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody))
	body.DisallowUnknownFields()
	err := body.Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeError(w, http.StatusRequestEntityTooLarge, "the request is larger than 4 MiB")
		return false
	}
	if err != nil && !errors.Is(err, io.EOF) {
		writeError(w, http.StatusBadRequest, err.Error())
		return false
	}
	return true
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}

func writeError(w http.ResponseWriter, status int, message string) {
	if _, forOpenAI := w.(openAIWriter); forOpenAI {
		chatError{status: status, Message: message}.write(w)
		return
	}
	writeJSON(w, status, failure{message})
}

func writeFailure(w http.ResponseWriter, err error) { writeError(w, statusOf(err), err.Error()) }

func statusOf(err error) int {
	return [...]int{
		bot.Asker: http.StatusUnprocessableEntity, bot.Machine: http.StatusInternalServerError,
		bot.Provider: http.StatusBadGateway, bot.Nobody: http.StatusServiceUnavailable,
	}[bot.BlameFor(err)]
}
