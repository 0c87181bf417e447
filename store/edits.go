package store

var chatEditsTable = table[ChatEdit]{rows{name: "chatEdits"}} // key: id

func chatEditTables() []declaration {
	return []declaration{{
		table:     chatEditsTable,
		retention: kept("a row goes when its command is answered"),
		erasure:   deleteIf(chatEditsTable, func(e *erasure, _ key, edit ChatEdit) bool { return e.IsAt(edit.IfCutShort.To) }),
	}}
}

// ChatEdit is an edit of the config that a command has asked for, and that has not been answered.
type ChatEdit struct {
	ID Seq `json:"id"`
	// Node is the one that makes the edit, if the store is shared.
	Node NodeID `json:"node,omitempty"`
	// IfCutShort answers the command if that process ends first.
	IfCutShort Reply `json:"ifCutShort"`
}

// BeginChatEdit records that this process is about to make an edit.
func (tx *Tx) BeginChatEdit(ifCutShort Reply) (Seq, error) {
	id, err := tx.NextSeq()
	if err != nil {
		return 0, err
	}
	return id, chatEditsTable.put(tx, idKey(id), ChatEdit{ID: id, Node: tx.store.Self(), IfCutShort: ifCutShort})
}

// FinishChatEdit posts the answer to an edit.
func (tx *Tx) FinishChatEdit(id Seq, answer Reply) error {
	if err := chatEditsTable.delete(tx, idKey(id)); err != nil {
		return err
	}
	return tx.Post(answer)
}

// ChatEdits lists the edits that have not been answered, oldest first.
func (tx *Tx) ChatEdits() ([]ChatEdit, error) { return chatEditsTable.list(tx, under(nil), all, nil) }
