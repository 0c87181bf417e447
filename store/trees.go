package store

import (
	"cmp"
	"errors"
)

// branch is a run that stems from another, and what it has spent.
type branch struct {
	Run    Seq `json:"run"`
	Tokens int `json:"tokens"`
}

// treeTotal sums a request's branches, so that checking its budget reads one record.
type treeTotal struct {
	Tasks  int `json:"tasks"`
	Tokens int `json:"tokens"`
}

// PutRun stores a run, and files it under the request that it stems from.
func (tx *Tx) PutRun(run Run) error {
	err := runsTable.put(tx, idKey(run.ID), run)
	if run.Root == 0 {
		return err
	}
	k := idKey(run.Root).at(run.ID)
	before, known, unread := branchesTable.get(tx, k)
	total, _, unsummed := treesTable.get(tx, idKey(run.Root))
	if total.Tokens += run.Usage.Tokens() - before.Tokens; !known && run.Trigger == Task {
		total.Tasks++
	}
	return errors.Join(err, unread, unsummed, branchesTable.put(tx, k, branch{run.ID, run.Usage.Tokens()}), treesTable.put(tx, idKey(run.Root), total))
}

// TreeTasks counts the tasks that have been handed out for a request.
func (tx *Tx) TreeTasks(root Seq) (int, error) {
	total, _, err := treesTable.get(tx, idKey(root))
	return total.Tasks, err
}

// TreeTokens sums what a request and all that stems from it have spent, apart from one run.
func (tx *Tx) TreeTokens(root, except Seq) (int, error) {
	total, _, err := treesTable.get(tx, idKey(root))
	if root == except {
		return total.Tokens, err
	}
	request, _, unread := tx.Run(root)
	own, _, unfound := branchesTable.get(tx, idKey(root).at(except))
	return request.Usage.Tokens() + total.Tokens - own.Tokens, errors.Join(err, unread, unfound)
}

// Tree lists the runs that stem from a request, oldest first.
func (tx *Tx) Tree(root Seq) ([]Run, error) {
	branches, err := branchesTable.list(tx, under(idKey(root)), all, nil)
	runs := make([]Run, len(branches))
	for i := 0; i < len(branches) && err == nil; i++ {
		runs[i], _, err = tx.Run(branches[i].Run)
	}
	return runs, err
}

// WholeTree lists a request's own run and then those that stem from it, or nothing if it has no record.
func (tx *Tx) WholeTree(root Seq) ([]Run, error) {
	run, found, err := tx.Run(root)
	if !found || err != nil {
		return nil, err
	}
	tree, err := tx.Tree(root)
	return append([]Run{run}, tree...), err
}

// Delegations lists those of a session's requests from which any run stems.
func (tx *Tx) Delegations(session SessionKey) (roots []Seq, err error) {
	for k := range treesTable.scan(tx, under(nil)) {
		run, _, unread := runsTable.get(tx, k)
		if err = cmp.Or(err, unread); run.Session == session {
			roots = append(roots, run.ID)
		}
	}
	return roots, err
}

// EraseTasks deletes the words of a request's tasks. The record of what they cost stays.
func (tx *Tx) EraseTasks(root Seq) error {
	runs, err := tx.Tree(root)
	for _, run := range runs {
		if run.Trigger == Task {
			run.Input, run.Output = "", ""
			err = errors.Join(err, tx.DeleteSession(run.Session), tx.PutRun(run))
		}
	}
	return err
}

func (tx *Tx) deleteTree(root Seq) error {
	branches, err := branchesTable.list(tx, under(idKey(root)), all, nil)
	for _, b := range branches {
		err = errors.Join(err, runsTable.delete(tx, idKey(b.Run)))
	}
	k := idKey(root)
	return errors.Join(err, runsTable.delete(tx, k), treesTable.delete(tx, k), branchesTable.deleteRange(tx, under(k)))
}
