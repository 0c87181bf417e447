package store

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
)

// definedTables finds the names of the tables that the package's variables define.
func definedTables(t *testing.T) []string {
	var names []string
	collect := func(node ast.Node) bool {
		field, ok := node.(*ast.KeyValueExpr)
		if !ok {
			return true
		}
		label, _ := field.Key.(*ast.Ident)
		value, _ := field.Value.(*ast.BasicLit)
		if label != nil && label.Name == "name" && value != nil {
			name, err := strconv.Unquote(value.Value)
			must(t, err)
			names = append(names, name)
		}
		return true
	}
	paths, err := filepath.Glob("*.go")
	must(t, err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		must(t, err)
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
				ast.Inspect(group, collect)
			}
		}
	}
	return names
}

func TestEveryTableIsListedOnceWithItsRules(t *testing.T) {
	var listed []string
	for _, d := range schema() {
		name := d.table.kv().Name
		if slices.Contains(listed, name) {
			t.Errorf("%s is listed twice", name)
		}
		listed = append(listed, name)
		if d.retention.apply == nil && d.retention.reason == "" {
			t.Errorf("%s has no retention rule: say how it is pruned, or why it is kept", name)
		}
		if d.erasure.apply == nil && d.erasure.reason == "" {
			t.Errorf("%s has no erasure rule: say how a person is erased from it, or why not", name)
		}
	}
	defined := definedTables(t)
	for _, name := range defined {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is missing from schema()", name)
		}
	}
	same(t, len(defined), len(listed))
	same(t, listed[len(listed)-1], aliasesTable.name)
}

// dump lists every row of the store.
func dump(t *testing.T, s *Store) []string {
	t.Helper()
	lines, err := Read(s, func(tx *Tx) (lines []string, err error) {
		for _, d := range schema() {
			table := rows{name: d.table.kv().Name}
			for k, data := range table.scan(tx, under(nil)) {
				lines = append(lines, table.name+" "+strconv.Quote(string(k))+" "+string(data))
			}
		}
		return lines, nil
	})
	must(t, err)
	return lines
}

// change applies some changes in one transaction. They need not stop at an error, since the first failure poisons it.
func change(t *testing.T, s *Store, changes func(tx *Tx) []error) {
	t.Helper()
	must(t, s.Update(func(tx *Tx) error {
		for _, err := range changes(tx) {
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

func TestErasureLeavesNoTraceInOthersRecords(t *testing.T) {
	s := fresh(t)
	home := chat("a", "7001", "5")
	home.User = "7001"
	own := SessionOf("main", string(ChatOf(home)))
	remarks := func() []Remark { return []Remark{{Sender: "zoe", Text: "secret"}, {Sender: "ben", Text: "public"}} }
	others := Item{ID: 50, Session: "main/group", From: Requester{Sender: "ben"}, Context: remarks(), Events: remarks()}
	reply := Reply{ID: 1, To: home, Markdown: "secret", Sent: 1}
	change(t, s, func(tx *Tx) []error {
		return []error{
			tx.Post(reply), tx.SaveProgress(reply), tx.MarkThreadless(home, noon()),
			tx.Enqueue(others), tx.AddDeadItem(DeadItem{Item: others}),
			tx.EditSession("main/group", func(s *Session) { s.Events = remarks() }),
			tx.PutRun(Run{ID: 60, Agent: "main", Session: own, Sender: "zoe", Outcome: Failed}),
			tx.PutRun(Run{ID: 61, Root: 60, Agent: "main", Session: "main/task/61", Sender: "zoe"}),
			tx.Append(Item{ID: 60, Session: own}, Message{Text: "secret"}), tx.Append(Item{ID: 59, Session: own}, Message{Text: "secret"}),
			tx.AddAsk(Ask{ID: 62, Agent: "main", For: "zoe", AnswerIn: own}),
		}
	})
	_, err := s.Erase(t.Context(), Person{Listed: []config.PersonID{"zoe"}, IDs: []config.Identity{{Platform: channels.Telegram, User: "7001"}}})
	must(t, err)
	left := strings.Join(dump(t, s), "\n")
	if trace := regexp.MustCompile(`.*(zoe|7001|secret).*|(?m)^(progress|troubled) .*`).FindAllString(left, -1); trace != nil {
		t.Errorf("these rows are left:\n%s", strings.Join(trace, "\n"))
	}
	same(t, strings.Count(left, "public"), 5)
}

func TestAnErasureThatFailsKeepsTheAliases(t *testing.T) {
	s := fresh(t)
	change(t, s, func(tx *Tx) []error {
		return []error{
			tx.NoteAlias(Alias{Person: "zoe", ID: config.Identity{Platform: channels.Telegram, User: "7001"}}),
			tx.NoteContact("zoe", chat("a", "7001", "")),
			receiptsTable.putRaw(tx, idKey(1), []byte("{")),
		}
	})
	erased, err := s.Erase(t.Context(), Person{Listed: []config.PersonID{"zoe"}})
	same(t, ourFault(err), true)
	same(t, erased.Contacts, 1)
	same(t, len(do(t, s, (*Tx).Aliases)), 1)

	_, err = Read(s, (*Tx).Examine)
	if err == nil || !strings.Contains(err.Error(), "a record in receipts cannot be read") {
		t.Errorf("Examine gave %v", err)
	}
}
