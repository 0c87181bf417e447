package api

import (
	"context"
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

func (op *operation) in() reflect.Type { return op.method.Type().In(2) }

func (op *operation) out() reflect.Type { return op.method.Type().Out(0) }

// do takes pointers to the operation's In and Out.
func (op *operation) do(ctx context.Context, g *bot.Gateway, in, out any) error {
	results := op.method.Call([]reflect.Value{reflect.ValueOf(g), reflect.ValueOf(ctx), reflect.ValueOf(in).Elem()})
	reflect.ValueOf(out).Elem().Set(results[0])
	err, _ := results[1].Interface().(error)
	return err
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

type servable interface {
	mount(*http.ServeMux, *bot.Gateway)
	describe(*document)
}
