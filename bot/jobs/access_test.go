package jobs

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

func group(platform channels.Platform, chat channels.ChatID, thread channels.ThreadID) channels.Address {
	return channels.Address{Account: channels.Account{Platform: platform, ID: "default"}, Chat: chat, Thread: thread}
}

func ben() store.Creator {
	return store.Creator{Requester: store.Requester{Sender: "ben", Role: config.Member}}
}

func TestWhoSeesAndMayChangeWhichJob(t *testing.T) {
	withRig(t, "", func(r rig) {
		const unknown channels.Platform = "pigeon"
		family := group(channels.Telegram, "-5", "")
		ids := []config.JobID{"private", "family", "topic", "loft", "nest", "nowhere"}
		for i, to := range []channels.Address{directChat("2"), family, group(channels.Telegram, "-5", "9"), group(unknown, "c", ""), group(unknown, "c", "t1"), {}} {
			r.put(ids[i], ben(), to)
		}
		const all = "private family topic loft nest nowhere"
		terminal := channels.Address{Account: channels.Account{Platform: channels.Terminal, ID: "main"}}
		jobsRun := message("ben", config.Member, directChat("2"))
		jobsRun.Origin.Job = "private"

		for name, test := range map[string]struct {
			from          store.Item
			sees, changes string
		}{
			"the creator in private":     {message("ben", config.Member, directChat("2")), all, all},
			"an owner in private":        {message("ana", config.Owner, directChat("1")), "", ""},
			"another member in private":  {message("cy", config.Member, directChat("3")), "", ""},
			"the creator in a group":     {message("ben", config.Member, family), "family topic", "family topic"},
			"an owner in a group":        {message("ana", config.Owner, family), "family topic", "family topic"},
			"a guest in a group":         {message("kid", config.Guest, family), "family topic", ""},
			"the creator, now a guest":   {message("ben", config.Guest, family), "family topic", "family topic"},
			"another group":              {message("ben", config.Member, group(channels.Telegram, "-6", "")), "", ""},
			"a job's run":                {jobsRun, "private", "private"},
			"the creator with no chat":   {message("ben", config.Member, terminal), "nowhere", "nowhere"},
			"unknown platform":           {message("ana", config.Owner, group(unknown, "c", "")), "loft", "loft"},
			"unknown platform, a thread": {message("cy", config.Member, group(unknown, "c", "t1")), "loft nest", "loft nest"},
			"unknown platform, another":  {message("ben", config.Member, group(unknown, "c", "t2")), "loft", "loft"},
		} {
			list, err := r.command(test.from, "list", "")
			insist(r.T, err)
			var sees, changes []string
			for _, id := range ids {
				listed := strings.Contains(list, fmt.Sprintf("- `%s`", id))
				if listed {
					sees = append(sees, string(id))
				}
				_, err := r.command(test.from, "pause", id)
				if err == nil {
					changes = append(changes, string(id))
				} else if !invalid.Is(err) || !listed && !strings.Contains(err.Error(), "there is no job") {
					r.Errorf("%s, pausing %s: %v", name, id, err)
				}
			}
			if strings.Join(sees, " ") != test.sees || strings.Join(changes, " ") != test.changes {
				r.Errorf("%s: sees %v and changes %v, want %q and %q", name, sees, changes, test.sees, test.changes)
			}
		}
	})
}

func TestAModelSeesOnlyItsOwnAgentsJobs(t *testing.T) {
	withRig(t, "", func(r rig) {
		r.put("news", ben(), directChat("2"))
		from := message("ben", config.Member, directChat("2"))
		from.Agent = "other"
		if result := r.callCron(from, cronArgs{Action: "pause", ID: "news"}); !strings.Contains(result.Refusal, "there is no job") {
			r.Errorf("got %+v", result)
		}
	})
}

func TestAManualRunHasTheCreatorsRoleAndTheStartersBudget(t *testing.T) {
	withRig(t, "", func(r rig) {
		family := group(channels.Telegram, "-5", "")
		r.put("news", ben(), family)
		if _, err := r.command(message("ben", config.Guest, family), "run", "news"); !invalid.Is(err) {
			r.Errorf("a guest's run: %v", err)
		}
		_, err := r.command(message("ana", config.Owner, family), "run", "news")
		insist(r.T, err)
		if from := r.onlyRun().From; from.Sender != "ana" || from.Role != config.Member {
			r.Errorf("it runs as %+v", from)
		}
	})
}

func TestWhoeverRewordsAJobOrMustPayForItTakesItOver(t *testing.T) {
	withRig(t, "", func(r rig) {
		family := group(channels.Telegram, "-5", "")
		for id, test := range map[config.JobID]struct {
			args    cronArgs
			metered bool
			want    store.Sender
		}{
			"reworded":       {cronArgs{Prompt: "other work"}, false, "cy"},
			"retimed":        {cronArgs{Every: "10m"}, false, "ben"},
			"retimed-budget": {cronArgs{Every: "10m"}, true, "cy"},
		} {
			r.put(id, ben(), family)
			from := message("cy", config.Member, family)
			from.From.Metered = test.metered
			test.args.Action, test.args.ID = "edit", string(id)
			result := r.callCron(from, test.args)
			if creator := r.show(id).Creator.Sender; creator != test.want || result.Refusal != "" {
				r.Errorf("%s now belongs to %s: %+v", id, creator, result)
			}
		}
	})
}

func TestARefusedCallOfTheToolChangesNothing(t *testing.T) {
	withRig(t, "cron: {maxPerPerson: 1}", func(r rig) {
		r.put("news", ben(), directChat("2"))
		_, err := r.RunNow(r.T.Context(), Ref{ID: "news"})
		insist(r.T, err)
		before, err := r.List(r.T.Context(), Query{})
		insist(r.T, err)
		for want, args := range map[string]cronArgs{
			"too often":     {Action: "edit", ID: "news", Prompt: "new", Every: "1m"},
			"has passed":    {Action: "edit", ID: "news", Prompt: "new", At: "1999-01-01T09:00"},
			"limit is 1":    {Action: "add", Text: "tea", At: "20m"},
			"still running": {Action: "run", ID: "news"},
			"not something": {Action: "polish", ID: "news"},
		} {
			result := r.callCron(message("ben", config.Member, directChat("2")), args)
			after, err := r.List(r.T.Context(), Query{})
			insist(r.T, err)
			if !strings.Contains(result.Refusal, want) || !reflect.DeepEqual(before, after) || r.onlyRun().Text != "work" {
				r.Errorf("%+v gave %+v, and left %+v", args, result, after)
			}
		}
	})
}

func TestTheOperatorsMistakesAreMarkedAsSuch(t *testing.T) {
	withRig(t, `cron: {jobs: {filed: {every: 1h, text: hi, enabled: false}}}`, func(r rig) {
		ctx := r.T.Context()
		expect := func(_ Info, err error) {
			r.Helper()
			if !invalid.Is(err) {
				r.Errorf("got %v", err)
			}
		}
		soon, text := new(config.Moment("20m")), new("hi")
		expect(r.Show(ctx, Ref{ID: "none"}))
		expect(r.Add(ctx, Change{ID: "filed", At: soon, Text: text}))
		expect(r.Add(ctx, Change{ID: "12", At: soon, Text: text}))
		expect(r.Add(ctx, Change{At: soon}))
		expect(r.Add(ctx, Change{At: soon, Text: text, Zone: new(config.ZoneName("Mars/Olympus"))}))
		expect(r.Edit(ctx, Change{ID: "filed", Text: text}))
		expect(r.Resume(ctx, Ref{ID: "filed"}))
		expect(r.Remove(ctx, Ref{ID: "filed"}))
	})
}

func TestAnOwnerManagesTheOperatorsJobsButNotThoseForAnothersDirectChat(t *testing.T) {
	owner := chatUser{Requester: store.Requester{Sender: "ana", Role: config.Owner}, in: directChat("1"), private: true}
	for to, want := range map[channels.Address]bool{directChat("1"): true, directChat("2"): false, group(channels.Telegram, "-5", ""): true, {}: true} {
		job := &store.ScheduledJob{JobTerms: store.JobTerms{Source: store.FromConfig, To: to}}
		if owner.sees(job) != want {
			t.Errorf("a job for %v: want seen = %v", to, want)
		}
	}
}

func TestAnAlertThatFallsToTheOwnersDoesNotQuoteAPrivateJob(t *testing.T) {
	creator := ben()
	creator.In = directChat("2")
	creator.Identity.User = "2"
	job := &store.ScheduledJob{JobTerms: store.JobTerms{Source: store.FromChat, Creator: creator, To: creator.In}}
	const alert = "Job `divorce-lawyer` failed"
	if got := discreet(job, directChat("1"), alert); strings.Contains(got, "divorce") {
		t.Errorf("an owner is told %q", got)
	}
	if got := discreet(job, creator.In, alert); got != alert {
		t.Errorf("the creator is told %q", got)
	}
}
