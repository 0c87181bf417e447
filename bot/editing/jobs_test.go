package editing_test

import (
	"testing"

	"roost/bot/jobs"
	"roost/config"
)

func (r rig) job(info jobs.Info, err error) jobs.Info {
	r.t.Helper()
	r.Check(err)
	return info
}

func TestAJobsEditAndRemovalAreUndoneFromTheNewestBack(t *testing.T) {
	t.Parallel()
	r, ctx, tea := newRig(t), t.Context(), jobs.Ref{ID: "tea"}
	added := r.job(r.Jobs.Add(ctx, jobs.Change{ID: tea.ID, Cron: new(config.CronExpression("0 8 29 2 *")), Prompt: new("Brew <b>绿茶</b>")}))
	edited := r.job(r.Jobs.Edit(ctx, jobs.Change{ID: tea.ID, At: new(config.Moment("in 3h")), Prompt: new("Grind")}))
	r.job(r.Jobs.Pause(ctx, tea))
	removed := r.job(r.Jobs.Remove(ctx, tea))

	r.refused(r.undo(edited.Edit.ID), "has changed since")
	r.Check(r.undo(removed.Edit.ID))
	if back := r.job(r.Jobs.Show(ctx, tea)); back.Prompt != "Grind" || back.State != jobs.Paused {
		t.Errorf("the job came back %s, with the prompt %q", back.State, back.Prompt)
	}
	r.Check(r.undo(edited.Edit.ID))
	if back := r.job(r.Jobs.Resume(ctx, tea)); back.Prompt != added.Prompt || !back.Next[0].Equal(added.Next[0]) {
		t.Errorf("the job has the prompt %q, and is due at %v", back.Prompt, back.Next)
	}
}

func TestARemovalIsNotUndoneOverANewJobOfTheSameName(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	tea := jobs.Change{ID: "tea", At: new(config.Moment("in 3h")), Prompt: new("Brew")}
	r.job(r.Jobs.Add(ctx, tea))
	if same := r.job(r.Jobs.Edit(ctx, jobs.Change{ID: tea.ID, Prompt: tea.Prompt})); same.Edit != nil {
		t.Errorf("an edit that changed nothing was recorded as %v", same.Edit.Changed)
	}
	removed := r.job(r.Jobs.Remove(ctx, jobs.Ref{ID: tea.ID}))
	r.job(r.Jobs.Add(ctx, tea))
	r.refused(r.undo(removed.Edit.ID), "the job tea cannot be undone")
}
