package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"

	"roost/bot"
)

// Method is a service's method that serves as an operation, written as a method expression: admin.Agents.List.
type Method[Service, In, Out any] = func(Service, context.Context, In) (Out, error)

// operation is something that an operator can ask of a gateway.
type operation struct {
	id   string // its operationId in the OpenAPI description
	path string // below /api/
	// readOnly operations also answer GET.
	readOnly bool
	// maxBody, if set, replaces the usual limit on a request.
	maxBody int64
	method  reflect.Value
	in, out reflect.Type
	// run takes pointers to the method's In and Out.
	run func(ctx context.Context, g *bot.Gateway, in, out any) error
}

// query is an operation that changes nothing.
func query[Service, In, Out any](id, path string, service func(*bot.Gateway) Service, method Method[Service, In, Out]) operation {
	op := action(id, path, service, method)
	op.readOnly = true
	return op
}

// action is an operation that may change something, or cost something.
func action[Service, In, Out any](id, path string, service func(*bot.Gateway) Service, method Method[Service, In, Out]) operation {
	return operation{
		id: id, path: path, method: reflect.ValueOf(method), in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
		run: func(ctx context.Context, g *bot.Gateway, in, out any) error {
			result, err := method(service(g), ctx, *in.(*In))
			*out.(*Out) = result
			return err
		},
	}
}

// redacted has the config's secrets taken out of a result that may quote the file, or a program or server that it names.
func (op operation) redacted() operation {
	run := op.run
	op.run = func(ctx context.Context, g *bot.Gateway, in, out any) error {
		if err := run(ctx, g, in, out); err != nil {
			return err
		}
		return g.Editing.Redact(out)
	}
	return op
}

// Call carries out an operation: in this process if the client has opened the home, and otherwise over HTTP.
func Call[Service, In, Out any](ctx context.Context, c *Client, method Method[Service, In, Out], in In) (Out, error) {
	var out Out
	err := c.call(ctx, reflect.ValueOf(method), &in, &out)
	return out, err
}

func (c *Client) call(ctx context.Context, method reflect.Value, in, out any) error {
	for _, op := range operations() {
		if op.method.Pointer() != method.Pointer() {
			continue
		}
		if c.Gateway != nil {
			return op.run(ctx, c.Gateway, in, out)
		}
		return c.post(ctx, op.path, in, func(body *json.Decoder) error { return body.Decode(out) })
	}
	return fmt.Errorf("the API has no operation for a %s", method.Type())
}

func (s *Server) mount(mux *http.ServeMux, op operation) {
	handle := func(w http.ResponseWriter, r *http.Request) {
		in := reflect.New(op.in).Interface()
		if !readJSONUpTo(cmp.Or(op.maxBody, maxBody), w, r, in) {
			return
		}
		out := reflect.New(op.out).Interface()
		if err := op.run(r.Context(), s.gateway, in, out); err != nil {
			s.fail(w, r, err)
			return
		}
		writeJSON(w, http.StatusOK, out)
	}
	mux.HandleFunc("POST /api/"+op.path, handle)
	if op.readOnly {
		mux.HandleFunc("GET /api/"+op.path, handle)
	}
}
