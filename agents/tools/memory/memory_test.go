package memory_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"roost/agents/tools"
	"roost/agents/tools/memory"
	"roost/agents/tools/web"
	"roost/config"
	"roost/store"
)

// user is someone who talks to an agent.
type user struct {
	*tools.Caller
	t testing.TB
}

func newUser(t testing.TB) user {
	t.Helper()
	home := config.HomeAt(t.TempDir())
	c, err := config.Parse(home, nil)
	if err := cmp.Or(err, home.Create()); err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(home.StoreFile())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return user{&tools.Caller{Config: c, Store: s}, t}.as("main", "person:ana")
}

func (u user) as(agent config.AgentID, scopes ...store.Scope) user {
	u.Caller = tools.NewCaller(u.Config, u.Store, store.Item{Agent: agent, From: store.Requester{Sender: "ana", Role: config.Member, Scopes: scopes}})
	u.Session.Epoch = store.Latest
	return u
}

func tool(name config.ToolName) tools.Tool {
	all := memory.Tools()
	return all[slices.IndexFunc(all, func(t tools.Tool) bool { return t.Name == name })]
}

// call returns what the model would be told.
func (u user) call(name config.ToolName, arguments string) string {
	result, err := tool(name).Run(u.t.Context(), u.Caller, arguments)
	if err != nil {
		return "Error: " + err.Error()
	}
	if result.Commit != nil {
		if result, err = store.Write(u.Store, result.Commit); err != nil {
			u.t.Fatal(err)
		}
	}
	if result.Refusal != "" {
		return "Error: " + result.Refusal
	}
	return result.Text
}

func field(name, value string) string {
	data, _ := json.Marshal(map[string]string{name: value})
	return string(data)
}

func (u user) save(text string) string    { return u.call("memory_save", field("text", text)) }
func (u user) search(query string) string { return u.call("memory_search", field("query", query)) }
func (u user) forget(id int) string       { return u.call("memory_forget", fmt.Sprintf(`{"id":%d}`, id)) }

func (u user) guide() string {
	recalled, err := tool("memory_search").Recall(u.Caller)
	if err != nil {
		u.t.Fatal(err)
	}
	return recalled.Text
}

// expect checks that text has each part, and lacks each that starts with "!".
func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			t.Errorf("has %q: %v, in\n%s", part, unwanted, text)
		}
	}
}

func TestSaveSearchForget(t *testing.T) {
	ana := newUser(t)
	expect(t, ana.save("The gate code is 4711"), "Saved as #1.")
	expect(t, ana.save(" The gate  code is 4711\n"), "Saved as #1.")
	expect(t, ana.search("gate"), "#1 ", "4711", "!\n")
	expect(t, ana.search(""), "4711")
	expect(t, ana.forget(1), "Forgot #1")
	expect(t, ana.search("gate")+ana.guide(), "No matches", "!4711")
	expect(t, ana.save("The gate code is 4711"), "Saved as #2.")

	expect(t, ana.save(" \n"), "Error: there is no text")
	expect(t, ana.save(strings.Repeat("猫", 2001)), "Error:", "2001 characters", "at most 2000")
	expect(t, ana.save(strings.Repeat("猫", 2000)), "Saved")
	expect(t, ana.save(strings.Repeat("x", 2000)), "Saved")
}

func TestNothingCrosses(t *testing.T) {
	ana := newUser(t)
	strangers := []user{ana.as("main", "person:an"), ana.as("main", "group:telegram:-100123"), ana.as("other", "person:ana")}
	seen := func(u user) string { return u.search("diary") + u.search("*") + u.guide() + u.forget(1) }
	before := seen(strangers[0])
	ana.save("The diary is under the bed")
	for _, stranger := range strangers {
		if after := seen(stranger); after != before {
			t.Errorf("%v can tell:\n%s", stranger.Item.From.Scopes, after)
		}
	}
	expect(t, strangers[0].save("The diary is under the bed"), "#2")

	linked := ana.as("main", "user:telegram:700000001", "person:ana")
	linked.save("The diary has a lock")
	expect(t, linked.search("diary"), "#1 ", "lock")
	expect(t, ana.search("diary"), "#1 ", "!lock")

	ana.call("memory_save", `{"text":"Bins go out on Monday","shared":true}`)
	expect(t, strangers[1].search("bin"), "#4 (shared)")
	expect(t, strangers[1].guide(), "Monday")
	expect(t, strangers[2].search("bin")+strangers[2].forget(4), "!Monday", "there is no memory #4")
}

func TestQueriesFindTheirMemoryFirst(t *testing.T) {
	cases := [][2]string{
		{"CAFE zurich", "Met at a café in Zürich"},
		{"strasse", "Wohnt in der Langen Straße"},
		{"lodz", "Born in Łódź"},
		{"οδος", "ΟΔΌΣ Ερμού"},
		{"istanbul", "İSTANBUL in May"},
		{"wifi6", "Router: ＷｉＦｉ６"},
		{"allergy", "Has two allergies"},
		{"peanuts", "No peanut oil"},
		{"box", "Moving boxes are in the attic"},
		{"movies", "Friday is movie night"},
		{"glass", "Wears glasses"},
		{"buses", "Takes the bus"},
		{"house", "Owns two houses"},
		{"what is the name of the dentist", "The dentist is Dr Rao"},
		{"猫", "我的猫叫咪咪"},
		{"对什么过敏？", "她对花生过敏"},
		{"北京", "下个月去北京出差"},
		{"东京", "北海道和东京都很好"},
		{"iphone", "新しいiPhoneを買った"},
		{"ｺｰﾋｰ", "毎朝コーヒーを飲みます"},
		{"らーめん", "好きな食べ物はラーメンです"},
		{"แมว", "ฉันมีแมวสองตัว"},
		{"ข้าว", "เขาชอบกินข้าวผัด"},
		{"ผ", "เขาชอบกินข้าวผัด"},
		{"학교", "아이는 학교에 갑니다"},
		{"محمد", "اسمه مُحَمَّد"},
		{"किताब", "उसे किताब पसंद है"},
		{"🎂", "Wants a🎂for Sunday"},
	}
	ana := newUser(t)
	for _, c := range cases {
		ana.save(c[1])
	}
	ana.save("The colour of the door is the same")
	for _, c := range cases {
		if first, _, _ := strings.Cut(ana.search(c[0]), "\n"); !strings.HasSuffix(first, c[1]) {
			t.Errorf("%q found %q, want %q", c[0], first, c[1])
		}
	}
	expect(t, ana.search("แมว"), "!ข้าว")
	expect(t, ana.search("?!"), "No matches")
}

func TestGuideIsBoundedAndStable(t *testing.T) {
	ana := newUser(t)
	ana.save("x")
	if fixed := len(ana.guide()) - len("\n#1 x"); fixed >= 200 {
		t.Errorf("the fixed text has %d bytes", fixed)
	}
	for i := range 20 {
		ana.save(fmt.Sprintf("fact %d\n#99 %s", i, strings.Repeat("猫", 20*i)))
	}
	ana.Session.Epoch = 22
	before := ana.guide()
	expect(t, before, "#21 fact 19", "#20 fact 18", "!fact 0", "!\n#99")
	if len(before) > 1700 {
		t.Errorf("the guide has %d bytes", len(before))
	}
	ana.save("Likes tea")
	if after := ana.guide(); after != before {
		t.Errorf("a save changed the prompt:\n%s", after)
	}
	ana.Session.Epoch++
	expect(t, ana.guide(), "Likes tea")
}

func TestToolsAreSmallOnTheWire(t *testing.T) {
	size := 0
	for _, tool := range append(memory.Tools(), web.Tools()...) {
		size += len(fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%q,"parameters":%s}},`, tool.Name, tool.Description, tool.Schema()))
	}
	if t.Logf("%d bytes", size); size >= 1300 {
		t.Error("the memory and web tools take too much of every request")
	}
}

func BenchmarkGuide(b *testing.B) {
	ana := newUser(b)
	for i := range 100 {
		ana.save(fmt.Sprint("One of the things that are worth remembering is number ", i))
	}
	guide := tool("memory_search").Recall
	for b.Loop() {
		if _, err := guide(ana.Caller); err != nil {
			b.Fatal(err)
		}
	}
}
