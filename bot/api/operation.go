package api

import (
	"context"
	"net/http"
	"reflect"

	"roost/agents/teams"
	"roost/bot"
	"roost/bot/admin"
	"roost/bot/compare"
	"roost/bot/doctor"
	"roost/bot/jobs"
)

// Operation is something that an operator can ask of a gateway: a method of
// one of its services, served at /api/NAME with JSON in and out.
type Operation[In, Out any] struct{ *operation }

// operation is an Operation without its types.
type operation struct {
	name string
	// safe operations change nothing, so they also answer GET.
	safe    bool
	in, out reflect.Type
	id      string // its operationId in the OpenAPI description
	// do takes pointers to the operation's In and Out.
	do func(ctx context.Context, g *bot.Gateway, in, out any) error
}

func query[Service, In, Out any](id, name string, service func(*bot.Gateway) Service, method func(Service, context.Context, In) (Out, error)) Operation[In, Out] {
	op := action(id, name, service, method)
	op.safe = true
	return op
}

func action[Service, In, Out any](id, name string, service func(*bot.Gateway) Service, method func(Service, context.Context, In) (Out, error)) Operation[In, Out] {
	return Operation[In, Out]{&operation{
		name: name, id: id, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
		do: func(ctx context.Context, g *bot.Gateway, in, out any) (err error) {
			*out.(*Out), err = method(service(g), ctx, *in.(*In))
			return err
		},
	}}
}

func adminOf(g *bot.Gateway) *admin.Service     { return g.Admin }
func jobsOf(g *bot.Gateway) *jobs.Service       { return g.Jobs }
func teamsOf(g *bot.Gateway) *teams.Operations  { return g.Teams }
func compareOf(g *bot.Gateway) *compare.Service { return g.Compare }
func doctorOf(g *bot.Gateway) *doctor.Service   { return g.Doctor }

func (op *operation) mount(mux *http.ServeMux, g *bot.Gateway) {
	handle := func(w http.ResponseWriter, r *http.Request) {
		in, out := reflect.New(op.in).Interface(), reflect.New(op.out).Interface()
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

type servable interface {
	mount(*http.ServeMux, *bot.Gateway)
	describe(*document)
}
