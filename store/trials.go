package store

// trialsTable holds the id of each trial's request.
var trialsTable = table[Seq]{rows{name: "trials"}} // key: trial

func trialTables() []declaration {
	return []declaration{{
		table:     trialsTable,
		retention: eachRow(trialsTable, pruneTrial),
		erasure:   notErased("it holds only a trial's random name and a run's id"),
	}}
}

// indexTrial notes the run that begins with an item, if that is the request of a trial.
func (tx *Tx) indexTrial(item *Item) error {
	if item.Origin.Run != 0 {
		return nil
	}
	for _, scope := range item.From.Scopes {
		if name, ok := scope.Trial(); ok {
			return trialsTable.put(tx, keyOf(name), item.ID)
		}
	}
	return nil
}

// TrialRuns lists a trial's request and then all that stems from it, or nothing if it has left no record.
func (tx *Tx) TrialRuns(name string) ([]Run, error) {
	request, found, err := trialsTable.get(tx, keyOf(name))
	if err != nil || !found {
		return nil, err
	}
	return tx.WholeTree(request)
}

func pruneTrial(_ *pruning, tx *Tx, k key, request Seq) error {
	if runsTable.has(tx, idKey(request)) {
		return nil
	}
	return trialsTable.delete(tx, k)
}
