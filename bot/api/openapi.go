package api

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/bot/admin"
	"roost/bot/admin/usage"
	"roost/bot/api/openai"
	"roost/bot/local"
)

// document is an OpenAPI 3.1 description.
type document struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title   string `json:"title"`
		Version string `json:"version"`
	} `json:"info"`
	Security   []requirement               `json:"security"`
	Paths      map[string]map[string]route `json:"paths"`
	Components struct {
		Schemas         schemas                      `json:"schemas"`
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	} `json:"components"`
}

type requirement map[string][]string

type route struct {
	ID         string             `json:"operationId"`
	Summary    string             `json:"summary,omitempty"`
	Security   []requirement      `json:"security,omitzero"`
	Parameters []parameter        `json:"parameters,omitempty"`
	Request    payload            `json:"requestBody,omitzero"`
	Responses  map[string]payload `json:"responses"`
}

type parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required"`
	Schema   *jsonschema.Schema `json:"schema"`
}

type payload struct {
	Description string           `json:"description"`
	Content     map[string]media `json:"content"`
}

type media struct {
	Schema *jsonschema.Schema `json:"schema"`
}

const jsonType = "application/json"

func (d *document) carrying(t reflect.Type, way direction, mediaType, description string) payload {
	return payload{description, map[string]media{mediaType: {d.Components.Schemas.of(t, way)}}}
}

func (d *document) taking(t reflect.Type) payload {
	return d.carrying(t, inbound, jsonType, "The arguments.")
}

func (d *document) giving(out, failure reflect.Type, mediaType string) map[string]payload {
	return map[string]payload{
		"200": d.carrying(out, outbound, mediaType, "The result."),
		"4XX": d.carrying(failure, outbound, jsonType, "The caller's mistake."),
		"5XX": d.carrying(failure, outbound, jsonType, "A fault of the gateway or of a model's provider."),
	}
}

func taking[In any](d *document) payload { return d.taking(reflect.TypeFor[In]()) }

func giving[Out, Failure any](d *document, mediaType string) map[string]payload {
	return d.giving(reflect.TypeFor[Out](), reflect.TypeFor[Failure](), mediaType)
}

func (d *document) add(method, path string, r route) {
	if d.Paths[path] == nil {
		d.Paths[path] = map[string]route{}
	}
	d.Paths[path][strings.ToLower(method)] = r
}

func (op operation) describe(d *document) {
	responses := d.giving(op.out, reflect.TypeFor[failure](), jsonType)
	d.add(http.MethodPost, "/api/"+op.path, route{ID: op.id, Request: d.taking(op.in), Responses: responses})
	if op.readOnly {
		d.add(http.MethodGet, "/api/"+op.path, route{ID: "Get" + op.id, Summary: op.id + " with no arguments", Responses: responses})
	}
}

// describeAPI builds the description for each request, and does not keep it.
func describeAPI(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, Describe())
}

// Describe derives the OpenAPI description from the operations and their Go types. The result is for encoding as JSON.
func Describe() any {
	d := &document{OpenAPI: "3.1.0", Security: []requirement{{"token": {}}}, Paths: map[string]map[string]route{}}
	d.Info.Title = "Roost"
	d.Info.Version = "1"
	d.Components.Schemas = schemas{}
	d.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	for _, op := range operations() {
		op.describe(d)
	}
	d.add(http.MethodPost, "/api/chat", route{
		ID: "Chat", Summary: "Chat as an owner, with one line of JSON for each reply",
		Request: taking[local.Prompt](d), Responses: giving[local.Event, failure](d, "application/x-ndjson"),
	})
	d.add(http.MethodPost, "/api/snapshot", route{
		ID: "Snapshot", Summary: "A consistent copy of the store, as a bbolt file", Responses: giving[string, failure](d, "application/octet-stream"),
	})

	describeChatFiles(d)
	describeConsole(d)
	describeBackup(d)
	describeOpenAI(d)

	d.add(http.MethodGet, "/metrics", route{ID: "Metrics", Summary: "Prometheus metrics", Responses: giving[string, failure](d, "text/plain")})
	describeProbes(d)
	return d
}

func describeProbes(d *document) {
	text := func(description string) payload {
		return d.carrying(reflect.TypeFor[string](), outbound, "text/plain", description)
	}
	add := func(path, id, summary string, responses map[string]payload) {
		d.add(http.MethodGet, path, route{ID: id, Summary: summary, Security: []requirement{}, Responses: responses})
	}
	add("/healthz", "Health", "For alerts", map[string]payload{
		"200": text("No bot is known not to receive."),
		"503": text("A bot is not receiving, the store is damaged, or this node is not serving."),
	})
	add("/livez", "Live", "For a supervisor that restarts a process which hangs", map[string]payload{"200": text("The process answers.")})
	add("/readyz", "Ready", "For a load balancer", map[string]payload{
		"200": text("It takes requests."),
		"503": text("This node has lost its lease, or is leaving."),
	})
}

func describeConsole(d *document) {
	d.add(http.MethodPost, "/api/console/link", route{ID: "NewLink", Responses: giving[Link, failure](d, jsonType)})
	d.add(http.MethodPost, "/api/console/sign-in", route{
		ID: "SignIn", Summary: "Trade a link's code or the token for a session's key", Security: []requirement{},
		Request: taking[signIn](d), Responses: giving[session, failure](d, jsonType),
	})
	d.add(http.MethodPost, "/api/console/sign-out", route{ID: "SignOut", Responses: giving[admin.None, failure](d, jsonType)})
	d.add(http.MethodGet, "/api/events", route{
		ID: "Events", Summary: "An event at once, and whenever anything has changed", Responses: giving[change, failure](d, "text/event-stream"),
	})
	d.add(http.MethodPost, "/api/usage.csv", route{ID: "UsageCSV", Request: taking[usage.Query](d), Responses: giving[string, failure](d, "text/csv")})
}

func describeOpenAI(d *document) {
	answers := giving[openai.ChatAnswer, openai.Failure](d, jsonType)
	answers["200"].Content["text/event-stream"] = answers["200"].Content[jsonType]
	d.add(http.MethodPost, "/v1/chat/completions", route{ID: "CreateChatCompletion", Request: taking[openai.ChatRequest](d), Responses: answers})
	responses := giving[openai.Response, openai.Failure](d, jsonType)
	responses["200"].Content["text/event-stream"] = media{d.Components.Schemas.of(reflect.TypeFor[openai.ResponseEvent](), outbound)}
	d.add(http.MethodPost, "/v1/responses", route{ID: "CreateResponse", Request: taking[openai.ResponseRequest](d), Responses: responses})
	d.add(http.MethodGet, "/v1/models", route{ID: "ListAgentsAsModels", Responses: giving[openai.ModelList, openai.Failure](d, jsonType)})
	d.add(http.MethodGet, "/v1/models/{agent}", route{
		ID: "GetAgentAsModel", Parameters: []parameter{{"agent", "path", true, &jsonschema.Schema{Type: "string"}}},
		Responses: giving[openai.Model, openai.Failure](d, jsonType),
	})
}
