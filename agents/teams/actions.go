package teams

import (
	"cmp"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// action is one call of the tool by a member.
type action struct {
	*Tx
	by       *tools.Caller
	me       *store.Member
	args     teamArgs
	recruits []store.Member
}

// carryOut returns the result for the member's model.
func (a action) carryOut() (tools.Result, error) {
	if a.args.Action == "board" {
		return a.showBoard()
	}
	if a.me.Name == a.Lead {
		a.Request.Aside = false
	}
	switch a.args.Action {
	case "task":
		return a.addTask()
	case "update":
		return a.updateTask()
	case "send", "ask":
		return a.write()
	case "plan":
		if a.me.Gate == store.GateOpen {
			return tools.Result{}, invalid.Errorf("you need no approval: go ahead")
		}
		return a.reportSent(a.submitPlan(a.me, a.args.Text))
	case "invite":
		return a.reportSent(a.Send(store.JoinRequest, a.me.Name, a.Lead, a.args.Text))
	case "stay":
		a.me.Dismissed = false
		return a.reportSent(a.Send(store.Letter, a.me.Name, a.Lead, a.args.Text))
	case "add":
		if len(a.recruits) != 1 {
			return tools.Result{}, invalid.Errorf("add one member at a time")
		}
		added, err := a.AddMember(a.me.Name, a.recruits[0])
		return tools.Textf("%s has joined.", added.Name), err
	case "approve", "reject":
		return a.rule()
	case "dismiss":
		return tools.Textf("Done."), a.Dismiss(a.me.Name, a.args.To)
	default:
		return tools.Result{}, invalid.Errorf("there is no action %q; see the tool's description", a.args.Action)
	}
}

func (a action) showBoard() (tools.Result, error) {
	if a.args.ID == 0 {
		board, err := Overview(a.tx, *a.Team)
		return tools.Result{Text: board}, err
	}
	task, err := findTask(a.tx, a.Name, a.args.ID)
	return tools.Textf("Task %d is %s: %s\n%s", task.ID, task.Status, task.Subject, findings(task)), err
}

// priority is nil if the call gives none.
func (a action) priority() (*config.Priority, error) {
	if a.args.Priority == "" {
		return nil, nil
	}
	priority := new(config.Priority)
	return priority, priority.UnmarshalText([]byte(a.args.Priority))
}

func (a action) addTask() (tools.Result, error) {
	priority, err := a.priority()
	if err != nil {
		return tools.Result{}, err
	}
	task := store.BoardTask{Subject: a.args.Text, Owner: a.args.To, BlockedBy: a.args.BlockedBy}
	if priority != nil {
		task.Priority = int(*priority)
	}
	task, err = a.AddTask(a.me.Name, task)
	return a.reportStatus(task), err
}

func (a action) updateTask() (tools.Result, error) {
	priority, err := a.priority()
	if err != nil {
		return tools.Result{}, err
	}
	change := Change{Status: a.args.Status, Result: a.args.Text, Owner: a.args.To, Priority: priority, BlockedBy: a.args.BlockedBy}
	if change.Status != "" && change.Status != store.Pending { // small models fill in every argument
		if len(change.BlockedBy) == 0 {
			change.BlockedBy = nil
		}
		if a.args.Priority == "0" {
			change.Priority = nil
		}
	}
	if change.finishes() { // some models fill in every argument
		change = Change{Status: change.Status, Result: change.Result}
	}
	task, err := a.reportOn(a.me, cmp.Or(a.args.ID, a.me.Task), change)
	if err != nil {
		return tools.Result{}, err
	}
	if task.ID != a.me.Task || !change.finishes() {
		return a.reportStatus(task), nil
	}
	if err := a.noteWordsBeside(); err != nil {
		return tools.Result{}, err
	}
	if task.Result == "" {
		return tools.Textf("Task %d will be %s when you end your turn. Now answer with its result, in full.", task.ID, a.me.Verdict), nil
	}
	return tools.Textf("Task %d will be %s when you end your turn. Your answer is added to its result.", task.ID, a.me.Verdict), nil
}

// noteWordsBeside keeps what the model wrote in the message that holds this call, which is the last in its history.
func (a action) noteWordsBeside() error {
	session, err := a.tx.Session(a.me.Session)
	if err != nil || session.Length == 0 {
		return err
	}
	last, err := a.tx.History(session.Key, session.Length-1)
	if err != nil || len(last) == 0 || len(last[0].Calls) == 0 {
		return err
	}
	return a.note(a.me, last[0].Text)
}

func (a action) reportStatus(task store.BoardTask) tools.Result {
	var names []store.MemberName
	for _, m := range present(a.Team) {
		names = append(names, m.Name)
	}
	result := tools.Textf("Task %d is %s. %s", task.ID, task.Status, AbsentOwner(task, names))
	result.Text = strings.TrimSpace(result.Text)
	return result
}

// write sends a letter or asks a question.
func (a action) write() (tools.Result, error) {
	asks := a.args.Action == "ask" || a.args.Wait
	to := spell(a.args.To)
	text := a.args.Text
	if asks && a.meansPerson(to) {
		if a.me.Name == a.Lead {
			return a.askPerson()
		}
		to = a.Lead
	}
	kind := store.Letter
	if asks {
		kind = store.Question
	}
	sent, err := a.Send(kind, a.me.Name, to, text)
	if err == nil && !asks {
		err = a.note(a.me, text)
	}
	if err == nil {
		err = a.noteWordsBeside()
	}
	return a.reportSent(sent, err)
}

// meansPerson reports that an address stands for whoever made the request, whom members reach through the lead.
// No operator watches a team that an agent has formed, so there that word means the person too.
func (a action) meansPerson(to store.MemberName) bool {
	if to == store.Operator {
		return formedByAgent(a.Team) || a.me.Name == a.Lead && attended(a.Request)
	}
	return a.Member(to) == nil && slices.Contains([]store.MemberName{"", "person", "user"}, to)
}

func (a action) askPerson() (tools.Result, error) {
	if !attended(a.Request) {
		return tools.Result{}, invalid.Errorf("nobody is there to answer: decide as best you can, and say in your final answer what you assumed")
	}
	if err := checkText("the question", a.args.Text); err != nil {
		return tools.Result{}, err
	}
	wait, err := askPerson(a.Tx, a.by, a.args.Text)
	return tools.Result{Wait: wait}, err
}

func (a action) reportSent(sent []store.Mail, err error) (tools.Result, error) {
	switch {
	case err != nil:
		return tools.Result{}, err
	case len(sent) == 0:
		return tools.Textf("Not sent: %s.", a.Cause), nil
	case sent[0].Kind == store.Letter:
		return tools.Textf("Sent."), nil
	case a.args.Action == "send" || a.me.Name == a.Lead:
		return tools.Textf("Sent. When you can do no more without the reply, end your turn: the reply will wake you."), nil
	default:
		a.me.Yields = true
		return tools.Textf("Sent."), nil
	}
}

func (a action) rule() (tools.Result, error) {
	if _, err := a.findSubordinate(a.me.Name, a.args.To); err != nil {
		return tools.Result{}, err
	}
	plan, err := a.planReadByLead(a.args.To)
	if err != nil {
		return tools.Result{}, err
	}
	ruling := PlanRuling{Plan: plan, Approve: a.args.Action == "approve", Remarks: cmp.Or(a.args.Text, a.args.Reason)}
	ruling.Member = a.args.To
	return tools.Textf("Done."), a.RuleOnPlan(a.me.Name, ruling)
}
