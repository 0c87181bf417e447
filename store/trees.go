package store

var (
	branchesTable = table[branch]{rows{name: "branches"}} // key: request, run
	treesTable    = table[treeTotal]{rows{name: "trees"}} // key: request
	// delegationsTable lists the requests from which any run stems.
	delegationsTable = index{rows{name: "delegations"}} // key: session, request
)

func treeTables() []declaration {
	const reason = "a row goes with its request's run"
	return []declaration{
		{table: branchesTable, retention: kept(reason), erasure: notErased(reason)},
		{table: treesTable, retention: kept(reason), erasure: notErased(reason)},
		{table: delegationsTable, retention: kept(reason), erasure: notErased(reason)},
	}
}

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

// putBranch files a run under the request that it stems from.
func (tx *Tx) putBranch(run Run) error {
	root, k := idKey(run.Root), idKey(run.Root).at(run.ID)
	stored, known, err := branchesTable.get(tx, k)
	if err != nil {
		return err
	}
	total, hadBranches, err := treesTable.get(tx, root)
	if err != nil {
		return err
	}
	total.Tokens += run.Usage.Tokens() - stored.Tokens
	if !known && run.Trigger == Task {
		total.Tasks++
	}
	if err := branchesTable.put(tx, k, branch{Run: run.ID, Tokens: run.Usage.Tokens()}); err != nil {
		return err
	}
	if err := treesTable.put(tx, root, total); err != nil {
		return err
	}
	if hadBranches {
		return nil
	}
	request, found, err := tx.Run(run.Root)
	if err != nil || !found { // if the request is stored later, PutRun indexes it
		return err
	}
	return tx.indexDelegation(request)
}

func (r Run) delegationKey() key { return keyOf(r.Session).at(r.ID) }

// indexDelegation lists a request under its session, if any run stems from it.
func (tx *Tx) indexDelegation(request Run) error {
	if !treesTable.has(tx, idKey(request.ID)) || delegationsTable.has(tx, request.delegationKey()) {
		return tx.err
	}
	return delegationsTable.put(tx, request.delegationKey(), struct{}{})
}

// TreeTasks counts the tasks that have been handed out for a request.
func (tx *Tx) TreeTasks(root Seq) (int, error) {
	total, _, err := treesTable.get(tx, idKey(root))
	return total.Tasks, err
}

// TreeTokens sums what a request and all that stems from it have spent, apart from one run.
func (tx *Tx) TreeTokens(root, except Seq) (int, error) {
	total, _, err := treesTable.get(tx, idKey(root))
	if err != nil || root == except {
		return total.Tokens, err
	}
	request, _, err := tx.Run(root)
	if err != nil {
		return 0, err
	}
	excepted, _, err := branchesTable.get(tx, idKey(root).at(except))
	if err != nil {
		return 0, err
	}
	return request.Usage.Tokens() + total.Tokens - excepted.Tokens, nil
}

// Tree lists the runs that stem from a request, oldest first.
func (tx *Tx) Tree(root Seq) ([]Run, error) {
	return runsTable.each(tx, branchesTable.seqs(tx, under(idKey(root)), all))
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
func (tx *Tx) Delegations(session SessionKey) ([]Seq, error) {
	requests := delegationsTable.seqs(tx, under(keyOf(session)), all)
	return requests, tx.err
}

// EraseTasks deletes the words of a request's tasks. The record of what they cost stays.
func (tx *Tx) EraseTasks(root Seq) error {
	runs, err := tx.Tree(root)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if run.Trigger != Task {
			continue
		}
		if err := tx.DeleteSession(run.Session); err != nil {
			return err
		}
		run.Input, run.Output = "", ""
		if err := tx.PutRun(run); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) deleteTree(root Seq) error {
	k := idKey(root)
	if treesTable.has(tx, k) {
		request, _, err := tx.Run(root)
		if err != nil {
			return err
		}
		if err := delegationsTable.delete(tx, request.delegationKey()); err != nil {
			return err
		}
	}
	for _, id := range branchesTable.seqs(tx, under(k), all) {
		if err := runsTable.delete(tx, idKey(id)); err != nil {
			return err
		}
	}
	return deleteUnder(tx, k, runsTable.rows, troubledTable.rows, treesTable.rows, branchesTable.rows)
}
